# `dvc repro` runs the DAG's checks and training on the table in params.yaml, with no server.
vars:
  - noria: PATH=".venv/bin:$PATH" noria
  - out: build/repro
stages:
  check:
    cmd: mkdir -p ${out} && ${noria} data check "${data}" --target "${target}" --json > ${out}/check.json
    deps: ["${data}"]
    outs:
      - ${out}/check.json: {cache: false}
  train:
    cmd: >-
      ${noria} train "${data}" --target "${target}" --budget ${budget}
      --contract ${out}/contract.json --out ${out}/model --json > ${out}/metrics.json
    deps: ["${data}", "${out}/check.json"]
    outs:
      - ${out}/model
      # Inferred from the first table, and kept so that later ones are held to it.
      - ${out}/contract.json: {cache: false, persist: true}
    metrics:
      - ${out}/metrics.json: {cache: false}
  predict:
    cmd: ${noria} predict ${out}/model "${data}" --keep "${target}" > ${out}/predictions.csv
    deps: ["${data}", "${out}/model"]
    outs: ["${out}/predictions.csv"]
