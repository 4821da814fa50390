noria:
  --version: {takes: [bool], default: false}
noria demo:
  --budget: {takes: [float]}
  --loop: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria run:
  argument 1: {takes: [Path], required: true}
  --target: {takes: [str]}
  --kind: {takes: [str]}
  --drop: {takes: ['list[str]']}
  --time: {takes: [str]}
  --group: {takes: [str]}
  --series: {takes: [str]}
  --metric: {takes: [str]}
  --algorithm: {takes: ['list[str]']}
  --latency-ms: {takes: [float]}
  --region: {takes: [str]}
  --positive: {takes: [str]}
  --top: {takes: [float]}
  --class-weight: {takes: ['list[str]']}
  --threshold: {takes: [float]}
  --coverage: {takes: [float]}
  --horizon: {takes: [int]}
  --known: {takes: ['list[str]']}
  --timezone: {takes: [str]}
  --alarm-rate: {takes: [float]}
  --clusters: {takes: [int]}
  --user: {takes: [str]}
  --item: {takes: [str]}
  --rating: {takes: [str]}
  --topic: {takes: [str]}
  --test: {takes: [Path]}
  --name: {takes: [str]}
  --sensitive: {takes: ['list[str]']}
  --features: {takes: ['list[str]']}
  --budget: {takes: [float], default: 60}
  --no-publish: {takes: [bool], default: false}
  --rollout: {takes: [bool], default: false}
  --label: {takes: [bool], default: false}
  --votes: {takes: [int], default: 3}
  --class: {takes: ['list[str]']}
  --cpus: {takes: [int]}
  --gpus: {takes: [float]}
  --gpu-model: {takes: [str]}
  --cluster: {takes: [str]}
  --priority: {takes: [str]}
  --shards: {takes: [int]}
  --memory-mb: {takes: [int]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria reproduce:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --out: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria train:
  argument 1: {takes: [Path], required: true}
  --out: {takes: [Path], required: true}
  --target: {takes: [str]}
  --kind: {takes: [str]}
  --drop: {takes: ['list[str]']}
  --time: {takes: [str]}
  --group: {takes: [str]}
  --series: {takes: [str]}
  --metric: {takes: [str]}
  --algorithm: {takes: ['list[str]']}
  --latency-ms: {takes: [float]}
  --region: {takes: [str]}
  --positive: {takes: [str]}
  --top: {takes: [float]}
  --class-weight: {takes: ['list[str]']}
  --threshold: {takes: [float]}
  --coverage: {takes: [float]}
  --horizon: {takes: [int]}
  --known: {takes: ['list[str]']}
  --timezone: {takes: [str]}
  --alarm-rate: {takes: [float]}
  --clusters: {takes: [int]}
  --user: {takes: [str]}
  --item: {takes: [str]}
  --rating: {takes: [str]}
  --topic: {takes: [str]}
  --test: {takes: [Path]}
  --name: {takes: [str]}
  --budget: {takes: [float], default: 60}
  --contract: {takes: [Path]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria predict:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path], required: true}
  --keep: {takes: ['list[str]']}
  --intervals: {takes: [bool], default: false}
  --set: {takes: ['list[str]']}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
noria up:
  --foreground: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria down:
  --json: {takes: [bool], default: false}
noria status:
  --json: {takes: [bool], default: false}
noria logs:
  argument 1: {takes: [str]}
  --lines: {takes: [int], default: 20, least: 0}
  -n: {takes: [int], default: 20, least: 0}
  --follow: {takes: [bool], default: false}
  -f: {takes: [bool], default: false}
noria doctor:
  --json: {takes: [bool], default: false}
noria verify:
  --mend: {takes: [bool], default: false}
  --workspace: {takes: [str]}
  --json: {takes: [bool], default: false}
noria gc:
  --dry-run: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria backup:
  argument 1: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria restore:
  argument 1: {takes: [Path], required: true}
  --json: {takes: [bool], default: false}
noria move:
  argument 1: {takes: [Path], required: true}
noria bundle:
  argument 1: {takes: [Path], required: true}
  --weights: {takes: ['list[str]']}
  --environment: {takes: ['list[Path]']}
  --without: {takes: ['list[str]']}
  --json: {takes: [bool], default: false}
noria scenes: {}
noria scenes list:
  --search: {takes: [str]}
  --kind: {takes: [str]}
  --json: {takes: [bool], default: false}
noria scenes new:
  argument 1: {takes: [str], required: true}
  --kind: {takes: [str], required: true}
  --code: {takes: [str]}
  --description: {takes: [str]}
  --json: {takes: [bool], default: false}
noria scenes show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria scenes edit:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str]}
  --code: {takes: [str]}
  --description: {takes: [str]}
  --json: {takes: [bool], default: false}
noria scenes delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria datasets: {}
noria datasets list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria datasets push:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path], required: true}
  --target: {takes: [str]}
  --kind: {takes: [str]}
  --drop: {takes: ['list[str]']}
  --time: {takes: [str]}
  --group: {takes: [str]}
  --series: {takes: [str]}
  --test: {takes: [Path]}
  --description: {takes: [str]}
  --sensitive: {takes: ['list[str]']}
  --files: {takes: [bool], default: false}
  --replace: {takes: [bool], default: false}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria datasets pull:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --out: {takes: [Path]}
  --format: {takes: [str]}
  --labelled: {takes: [bool], default: false}
  --reveal: {takes: [bool], default: false}
noria datasets show:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --json: {takes: [bool], default: false}
noria datasets versions:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria datasets diff:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  argument 3: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria datasets edit:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str]}
  --description: {takes: [str]}
  --sensitive: {takes: ['list[str]']}
  --json: {takes: [bool], default: false}
noria datasets share:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: ['list[str]']}
  --all: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria datasets delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria sources: {}
noria sources set:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str]}
  --out: {takes: [str]}
  --every: {takes: [int]}
  --secret: {takes: [bool], default: false}
  --settle: {takes: [int]}
  --endpoint: {takes: [str]}
  --region: {takes: [str]}
  --access-key: {takes: [str]}
  --query: {takes: [str]}
  --cursor: {takes: [str]}
  --key: {takes: ['list[str]']}
  --overlap: {takes: [int]}
  --stream: {takes: [str]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria sources list:
  --json: {takes: [bool], default: false}
noria sources show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria sources pull:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria sources push:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [FileBinaryRead], required: true}
  --key: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria sources results:
  argument 1: {takes: [str], required: true}
  --after: {takes: [int], default: 0}
noria sources delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria sources relays: {}
noria sources relays add:
  --source: {takes: [str]}
  --model: {takes: [str]}
  --dataset: {takes: [str]}
  --sink: {takes: [str]}
  --keep: {takes: ['list[str]']}
  --json: {takes: [bool], default: false}
noria sources relays list:
  --json: {takes: [bool], default: false}
noria sources relays delete:
  argument 1: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
noria contract: {}
noria contract show:
  argument 1: {takes: [str], required: true}
noria contract edit:
  argument 1: {takes: [str], required: true}
  --file: {takes: [Path]}
noria contract accept:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
noria contract report:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --out: {takes: [Path]}
noria feeds: {}
noria feeds preview:
  argument 1: {takes: [Path], required: true}
  argument 2: {takes: ['list[str]'], required: true}
  --out: {takes: [Path]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria feeds set:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path], required: true}
  --json: {takes: [bool], default: false}
noria feeds run:
  argument 1: {takes: [str], required: true}
  --detach: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria feeds list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria feeds show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria feeds delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria features: {}
noria features list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria features new:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --key: {takes: [str], required: true}
  --time: {takes: [str], required: true}
  --column: {takes: ['list[str]']}
  --max-age-hours: {takes: [float]}
  --timezone: {takes: [str], default: UTC}
  --json: {takes: [bool], default: false}
noria features show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria features delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria trainings: {}
noria trainings list:
  --scene: {takes: [str]}
  --state: {takes: [str]}
  --json: {takes: [bool], default: false}
noria trainings new:
  argument 1: {takes: [str], required: true}
  --kind: {takes: [str]}
  --drop: {takes: ['list[str]']}
  --time: {takes: [str]}
  --series: {takes: [str]}
  --metric: {takes: [str]}
  --algorithm: {takes: ['list[str]']}
  --latency-ms: {takes: [float]}
  --region: {takes: [str]}
  --positive: {takes: [str]}
  --top: {takes: [float]}
  --class-weight: {takes: ['list[str]']}
  --threshold: {takes: [float]}
  --coverage: {takes: [float]}
  --horizon: {takes: [int]}
  --known: {takes: ['list[str]']}
  --timezone: {takes: [str]}
  --alarm-rate: {takes: [float]}
  --clusters: {takes: [int]}
  --user: {takes: [str]}
  --item: {takes: [str]}
  --rating: {takes: [str]}
  --topic: {takes: [str]}
  --scene: {takes: [str]}
  --features: {takes: ['list[str]']}
  --budget: {takes: [float], default: 60}
  --no-publish: {takes: [bool], default: false}
  --rollout: {takes: [bool], default: false}
  --label: {takes: [bool], default: false}
  --votes: {takes: [int], default: 3}
  --later: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria trainings show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria trainings watch:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria trainings start:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria trainings stop:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria trainings again:
  argument 1: {takes: [str], required: true}
  --dataset: {takes: [str]}
  --budget: {takes: [float]}
  --json: {takes: [bool], default: false}
noria trainings close-labelling:
  argument 1: {takes: [str], required: true}
noria trainings delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria models: {}
noria models list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria models versions:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria models show:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria models publish:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --as: {takes: [str]}
  --json: {takes: [bool], default: false}
noria models verify:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria models roll-back:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria models close:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria models import:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --format: {takes: [str]}
  --kind: {takes: [str]}
  --target: {takes: [str]}
  --classes: {takes: [str]}
  --column: {takes: ['list[str]']}
  --signature: {takes: [Path]}
  --environment: {takes: [str]}
  --cpus: {takes: [int]}
  --gpus: {takes: [float]}
  --memory-mb: {takes: [int]}
  --cluster: {takes: [str]}
  --test: {takes: [Path]}
  --time: {takes: [str]}
  --group: {takes: [str]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --name: {takes: [str]}
  --data: {takes: [str]}
  --no-publish: {takes: [bool], default: false}
  --rollout: {takes: [bool], default: false}
  --out: {takes: [Path]}
  --allow-code: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria models optimise:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --method: {takes: ['list[str]']}
  --max-loss: {takes: [float]}
  --max-latency-ms: {takes: [float]}
  --max-size-mb: {takes: [float]}
  --provider: {takes: [str]}
  --metric: {takes: [str]}
  --prefer: {takes: [str]}
  --budget: {takes: [float]}
  --cpus: {takes: [int]}
  --gpus: {takes: [float]}
  --memory-mb: {takes: [int]}
  --cluster: {takes: [str]}
  --target: {takes: [str]}
  --test: {takes: [Path]}
  --time: {takes: [str]}
  --group: {takes: [str]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --name: {takes: [str]}
  --data: {takes: [str]}
  --no-publish: {takes: [bool], default: false}
  --rollout: {takes: [bool], default: false}
  --out: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria models cut:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --at: {takes: ['list[str]'], required: true}
  --name: {takes: [str]}
  --no-publish: {takes: [bool], default: false}
  --out: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria models inspect:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --target: {takes: [str]}
  --json: {takes: [bool], default: false}
noria models report:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --json: {takes: [bool], default: false}
noria models export:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --as: {takes: [str], default: wheel, choices: [wheel, bento, mlflow]}
  --out: {takes: [Path]}
noria models delete:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
noria models keys:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria models new-key:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str], default: ''}
  --version: {takes: [int]}
  --json: {takes: [bool], default: false}
noria models revoke-key:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
noria lineage: {}
noria lineage request:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria lineage version:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria lineage labels:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --page: {takes: [int], default: 1}
  --json: {takes: [bool], default: false}
noria lineage dataset:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --json: {takes: [bool], default: false}
noria lineage annotator:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria capabilities: {}
noria capabilities list:
  --search: {takes: [str]}
  --group: {takes: [str]}
  --json: {takes: [bool], default: false}
noria capabilities show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria capabilities install:
  argument 1: {takes: [str], required: true}
  --from: {takes: [Path]}
  --code: {takes: [str]}
  --again: {takes: [bool], default: false}
  --out: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria capabilities remove:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria capabilities faces:
  argument 1: {takes: [str]}
noria market: {}
noria market list:
  --search: {takes: [str]}
  --category: {takes: [str]}
  --subcategory: {takes: [str]}
  --order: {takes: [str]}
  --json: {takes: [bool], default: false}
noria market categories:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria market show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria market edit:
  argument 1: {takes: [str], required: true}
  --summary: {takes: [str]}
  --notes: {takes: [str]}
  --category: {takes: [str]}
  --subcategory: {takes: [str]}
  --json: {takes: [bool], default: false}
noria market share:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: ['list[str]']}
  --public: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria market terms:
  argument 1: {takes: [str], required: true}
  --approval: {takes: [bool]}
  --no-approval: {takes: [bool]}
  --per-minute: {takes: [str]}
  --quota: {takes: [str]}
  --period: {takes: [str]}
  --json: {takes: [bool], default: false}
noria shelves: {}
noria shelves list:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str]}
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria shelves add:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  argument 3: {takes: [Path]}
  --set: {takes: ['list[str]']}
  --encoding: {takes: [str]}
  --json: {takes: [bool], default: false}
noria shelves delete:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  argument 3: {takes: ['list[int]']}
  --where: {takes: ['list[str]']}
  --all: {takes: [bool], default: false}
  --yes: {takes: [bool], default: false}
noria subscriptions: {}
noria subscriptions list:
  argument 1: {takes: [str]}
  --received: {takes: [bool], default: false}
  --state: {takes: [str]}
  --json: {takes: [bool], default: false}
noria subscriptions show:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria subscriptions add:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --message: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria subscriptions cancel:
  argument 1: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria subscriptions approve:
  argument 1: {takes: [int], required: true}
  --message: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria subscriptions reject:
  argument 1: {takes: [int], required: true}
  --message: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria subscriptions end:
  argument 1: {takes: [int], required: true}
  --message: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria subscriptions limit:
  argument 1: {takes: [int], required: true}
  --per-minute: {takes: [str]}
  --quota: {takes: [str]}
  --period: {takes: [str]}
  --reset: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria ratings: {}
noria ratings list:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria ratings summary:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria ratings give:
  argument 1: {takes: [str], required: true}
  --function: {takes: [int], required: true}
  --accuracy: {takes: [int], required: true}
  --comment: {takes: [str]}
  --json: {takes: [bool], default: false}
noria ratings remove:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
noria statistics: {}
noria statistics show:
  argument 1: {takes: [str]}
  --days: {takes: [int], default: 30}
  --json: {takes: [bool], default: false}
noria statistics ranking:
  --order: {takes: ['typing.Literal[''calls'', ''errors'', ''latency'', ''ratings'', ''function'', ''accuracy'']'], default: calls}
  --search: {takes: [str]}
  --days: {takes: [int], default: 30}
  --json: {takes: [bool], default: false}
noria statistics subscribers:
  argument 1: {takes: [str], required: true}
  --days: {takes: [int], default: 30}
  --json: {takes: [bool], default: false}
noria serving: {}
noria serving status:
  argument 1: {takes: [str]}
  --search: {takes: [str]}
  --tier: {takes: [str]}
  --json: {takes: [bool], default: false}
noria serving serve:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria serving withdraw:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria serving canary:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --percent: {takes: [float]}
  --end: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria serving shadow:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --end: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria serving alias:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  argument 3: {takes: [int]}
  --remove: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria serving promote:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int]}
  --json: {takes: [bool], default: false}
noria serving load:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria serving unload:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria serving on-demand:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria serving timetable:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: ['list[str]'], required: true}
  --timezone: {takes: [str]}
  --json: {takes: [bool], default: false}
noria serving lanes:
  argument 1: {takes: [str], required: true}
  --pin: {takes: [int]}
  --most: {takes: [int]}
  --cpus: {takes: [float]}
  --gpu: {takes: [bool]}
  --no-gpu: {takes: [bool]}
  --cluster: {takes: [str]}
  --json: {takes: [bool], default: false}
noria predictions: {}
noria predictions on:
  argument 1: {takes: [str], required: true}
  --sample: {takes: [float]}
  --days: {takes: [int]}
  --megabytes: {takes: [int]}
  --truth-from: {takes: [str]}
  --json: {takes: [bool], default: false}
noria predictions off:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria predictions status:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria predictions list:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str]}
  --with-truth: {takes: [bool], default: false}
  --limit: {takes: [int], default: 25}
  --json: {takes: [bool], default: false}
noria predictions truth:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path], required: true}
  --new-classes: {takes: [bool], default: false}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria predictions withdraw:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria predictions clear:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria gate: {}
noria gate show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria gate set:
  argument 1: {takes: [str], required: true}
  --significance: {takes: [float]}
  --floor: {takes: ['list[str]']}
  --latency-ms: {takes: [float]}
  --approval: {takes: [bool]}
  --no-approval: {takes: [bool]}
  --calls: {takes: [int]}
  --truths: {takes: [int]}
  --canary-percent: {takes: [float]}
  --errors-percent: {takes: [float]}
  --stage-s: {takes: [float]}
  --watch-s: {takes: [float]}
  --unproven: {takes: [str]}
  --json: {takes: [bool], default: false}
noria gate decisions:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --json: {takes: [bool], default: false}
noria gate approve:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --comment: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria gate reject:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [int], required: true}
  --comment: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria batches: {}
noria batches new:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path]}
  --dataset: {takes: [str]}
  --dataset-version: {takes: [int]}
  --file: {takes: [str]}
  --version: {takes: [str], default: live}
  --keep: {takes: ['list[str]']}
  --intervals: {takes: [bool], default: false}
  --set: {takes: ['list[str]']}
  --out: {takes: [Path]}
  --detach: {takes: [bool], default: false}
  --cron: {takes: [str]}
  --timezone: {takes: [str]}
  --retain: {takes: [int]}
  --cpus: {takes: [float]}
  --memory-mb: {takes: [int]}
  --cluster: {takes: [str]}
  --priority: {takes: [str]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria batches list:
  --model: {takes: [str]}
  --state: {takes: [str]}
  --timetable: {takes: [int]}
  --json: {takes: [bool], default: false}
noria batches show:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria batches watch:
  argument 1: {takes: [int], required: true}
  --out: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria batches download:
  argument 1: {takes: [int], required: true}
  --out: {takes: [Path]}
  --spreadsheet: {takes: [bool], default: false}
noria batches cancel:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria batches delete:
  argument 1: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
noria batches timetables: {}
noria batches timetables list:
  --model: {takes: [str]}
  --json: {takes: [bool], default: false}
noria batches timetables pause:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria batches timetables resume:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria batches timetables delete:
  argument 1: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
noria loop: {}
noria loop set:
  argument 1: {takes: [str], required: true}
  --mode: {takes: [str]}
  --on: {takes: ['list[str]']}
  --cron: {takes: [str]}
  --timezone: {takes: [str]}
  --cool-down-hours: {takes: [float]}
  --labels: {takes: [int]}
  --votes: {takes: [int]}
  --label-hours: {takes: [float]}
  --budget: {takes: [float]}
  --json: {takes: [bool], default: false}
noria loop show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria loop cycles:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria loop start:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria loop stop:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria monitor: {}
noria monitor start:
  argument 1: {takes: [str], required: true}
  --window: {takes: [int]}
  --ignore: {takes: ['list[str]']}
  --json: {takes: [bool], default: false}
noria monitor stop:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria monitor look:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria monitor show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria monitor windows:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria monitor alarms:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria monitor notify:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: ['list[str]']}
  --json: {takes: [bool], default: false}
noria gateway: {}
noria gateway follow:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: ['list[str]'], required: true}
  --every: {takes: [float], default: 30}
noria gateway status:
  --json: {takes: [bool], default: false}
noria gateway keys:
  --json: {takes: [bool], default: false}
noria gateway new-key:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str], default: ''}
  --json: {takes: [bool], default: false}
noria gateway revoke-key:
  argument 1: {takes: [int], required: true}
noria catalogue: {}
noria catalogue list:
  --under: {takes: [str]}
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria catalogue add:
  argument 1: {takes: ['list[str]'], required: true}
  --under: {takes: [str]}
  --overlapping: {takes: [bool], default: false}
  --system: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria catalogue edit:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str]}
  --alias: {takes: ['list[str]']}
  --overlapping: {takes: [bool]}
  --exclusive: {takes: [bool]}
  --retire: {takes: [bool]}
  --restore: {takes: [bool]}
  --json: {takes: [bool], default: false}
noria projects: {}
noria projects list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria projects new:
  argument 1: {takes: [str], required: true}
  --business: {takes: [str]}
  --description: {takes: [str]}
  --json: {takes: [bool], default: false}
noria projects edit:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str]}
  --business: {takes: [str]}
  --description: {takes: [str]}
  --json: {takes: [bool], default: false}
noria projects delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria assignments: {}
noria assignments list:
  --project: {takes: [str]}
  --state: {takes: [str]}
  --json: {takes: [bool], default: false}
noria assignments new:
  argument 1: {takes: [str], required: true}
  --project: {takes: [str], required: true}
  --dataset: {takes: [str], required: true}
  --tool: {takes: [str]}
  --config: {takes: [Path]}
  --category: {takes: [str]}
  --label: {takes: ['list[str]']}
  --annotator: {takes: ['list[str]']}
  --copies: {takes: [int]}
  --max-copies: {takes: [int]}
  --reviewer: {takes: ['list[str]']}
  --sampling-rate: {takes: [float], default: 0.2}
  --pass-rate: {takes: [float], default: 0.9}
  --pick: {takes: [int]}
  --instructions: {takes: [str]}
  --starts: {takes: [str]}
  --ends: {takes: [str]}
  --remind: {takes: [str]}
  --plan: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria assignments alarms:
  argument 1: {takes: [str], required: true}
  --version: {takes: [int]}
  --items: {takes: [int]}
  --annotator: {takes: ['list[str]']}
  --copies: {takes: [int]}
  --json: {takes: [bool], default: false}
noria assignments show:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria assignments edit:
  argument 1: {takes: [int], required: true}
  --name: {takes: [str]}
  --annotator: {takes: ['list[str]']}
  --instructions: {takes: [str]}
  --ends: {takes: [str]}
  --remind: {takes: [str]}
  --plan: {takes: [Path]}
  --json: {takes: [bool], default: false}
noria assignments start:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria assignments close-round:
  argument 1: {takes: [int], required: true}
noria assignments finish:
  argument 1: {takes: [int], required: true}
noria assignments delete:
  argument 1: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
noria assignments reassign:
  argument 1: {takes: [int], required: true}
  argument 2: {takes: [str], required: true}
  --to: {takes: ['list[str]']}
  --count: {takes: [int]}
noria assignments add-items:
  argument 1: {takes: [int], required: true}
  argument 2: {takes: ['list[str]']}
  --label: {takes: [str]}
noria assignments items:
  argument 1: {takes: [int], required: true}
  --label: {takes: [str]}
  --state: {takes: [str]}
  --json: {takes: [bool], default: false}
noria assignments questions:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria assignments reply:
  argument 1: {takes: [int], required: true}
  argument 2: {takes: [int], required: true}
  argument 3: {takes: [str], required: true}
noria assignments timesheet:
  argument 1: {takes: [int]}
  --project: {takes: [str]}
noria assignments mine:
  --json: {takes: [bool], default: false}
noria assignments take:
  argument 1: {takes: [int], required: true}
noria labels: {}
noria labels settle:
  argument 1: {takes: [Path], required: true}
  --rule: {takes: [str], default: dawid-skene, choices: [majority, dawid-skene]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --header: {takes: [str]}
  --sheet: {takes: [str]}
noria labels audit:
  argument 1: {takes: [Path], required: true}
  --target: {takes: [str]}
  --kind: {takes: [str]}
  --drop: {takes: ['list[str]']}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
noria labels import:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path], required: true}
  --format: {takes: [str]}
  --target: {takes: [str]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --json: {takes: [bool], default: false}
noria labels export:
  argument 1: {takes: [str], required: true}
  --format: {takes: [str], required: true}
  --version: {takes: [int]}
  --labelled: {takes: [bool], default: false}
  --out: {takes: [Path]}
noria labels find:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --version: {takes: [int]}
  --json: {takes: [bool], default: false}
noria labels history:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria jobs: {}
noria jobs submit:
  argument 1: {takes: ['list[str]'], required: true}
  --folder: {takes: [Path]}
  --name: {takes: [str]}
  --dataset: {takes: ['list[str]']}
  --env: {takes: ['list[str]']}
  --image: {takes: [str]}
  --environment: {takes: [str]}
  --cpus: {takes: [float]}
  --memory: {takes: [str]}
  --disk: {takes: [str]}
  --gpus: {takes: [float], default: 0}
  --gpu-memory: {takes: [str]}
  --gpu-model: {takes: [str]}
  --level: {takes: [int]}
  --time-limit: {takes: [float]}
  --cluster: {takes: [str]}
  --priority: {takes: [str], default: normal}
  --shards: {takes: [int], default: 1}
  --together: {takes: [bool], default: false}
  --fewest-shards: {takes: [int]}
  --no-wait: {takes: [bool], default: false}
  --follow: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria jobs list:
  --search: {takes: [str]}
  --state: {takes: [str]}
  --json: {takes: [bool], default: false}
noria jobs show:
  argument 1: {takes: [int], required: true}
  --json: {takes: [bool], default: false}
noria jobs logs:
  argument 1: {takes: [int], required: true}
  --shard: {takes: [int], default: 0}
  --follow: {takes: [bool], default: false}
noria jobs outputs:
  argument 1: {takes: [int], required: true}
  --out: {takes: [Path]}
noria jobs cancel:
  argument 1: {takes: [int], required: true}
noria jobs suspend:
  argument 1: {takes: [int], required: true}
noria jobs resume:
  argument 1: {takes: [int], required: true}
noria jobs move:
  argument 1: {takes: [int], required: true}
  --node: {takes: [str]}
  --cluster: {takes: [str]}
  --shard: {takes: [int]}
noria jobs edit:
  argument 1: {takes: [int], required: true}
  --priority: {takes: [str], required: true}
noria jobs delete:
  argument 1: {takes: [int], required: true}
  --yes: {takes: [bool], default: false}
noria environments: {}
noria environments list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria environments new:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [Path], required: true}
  --python: {takes: [str]}
  --standalone: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria environments show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria environments delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria cluster: {}
noria cluster list:
  --json: {takes: [bool], default: false}
noria cluster show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria cluster queue:
  --json: {takes: [bool], default: false}
noria cluster usage:
  --days: {takes: [int], default: 30}
  --json: {takes: [bool], default: false}
noria cluster new:
  argument 1: {takes: [str], required: true}
  --purpose: {takes: [str]}
  --policy: {takes: [str]}
  --description: {takes: [str]}
  --json: {takes: [bool], default: false}
noria cluster edit:
  argument 1: {takes: [str], required: true}
  --purpose: {takes: [str]}
  --policy: {takes: [str]}
  --description: {takes: [str]}
  --long-wait: {takes: [float]}
  --long-run: {takes: [float]}
  --fewest-nodes: {takes: [int]}
  --most-nodes: {takes: [int]}
  --by-load: {takes: [bool]}
  --not-by-load: {takes: [bool]}
  --lend: {takes: [bool]}
  --no-lend: {takes: [bool]}
  --idle: {takes: [float]}
  --window: {takes: ['list[str]']}
  --timezone: {takes: [str]}
  --json: {takes: [bool], default: false}
noria cluster quota:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --gpus: {takes: [float]}
  --cpus: {takes: [float]}
  --weight: {takes: [float]}
  --most-gpus: {takes: [float]}
  --most-cpus: {takes: [float]}
  --remove: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria cluster delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria cluster simulate: {}
noria cluster simulate pack:
  argument 1: {takes: [Path], required: true}
  argument 2: {takes: [Path], required: true}
  --seed: {takes: [int], default: 0}
  --placement: {takes: [str], default: least-waste}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --decimal: {takes: [str]}
  --json: {takes: [bool], default: false}
noria cluster simulate queue:
  argument 1: {takes: [Path], required: true}
  --nodes: {takes: [int], least: 1, most: 100000, required: true}
  --policy: {takes: [str], default: response-time}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
noria node: {}
noria node list:
  --json: {takes: [bool], default: false}
noria node show:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria node add:
  argument 1: {takes: [str], required: true}
  --cluster: {takes: ['list[str]']}
  --description: {takes: [str]}
  --level: {takes: [int]}
  --on-demand: {takes: [bool], default: false}
  --cpus: {takes: [int]}
  --memory: {takes: [str]}
  --disk: {takes: [str]}
  --gpus: {takes: [int]}
  --gpu-model: {takes: [str]}
  --gpu-memory: {takes: [str]}
  --json: {takes: [bool], default: false}
noria node token:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria node join:
  argument 1: {takes: [str]}
  --token: {takes: [str]}
  --address: {takes: [str]}
noria node edit:
  argument 1: {takes: [str], required: true}
  --cluster: {takes: ['list[str]']}
  --description: {takes: [str]}
  --level: {takes: [int]}
  --set-aside: {takes: [str]}
  --json: {takes: [bool], default: false}
noria node suspend:
  argument 1: {takes: [str], required: true}
noria node activate:
  argument 1: {takes: [str], required: true}
noria node delete:
  argument 1: {takes: [str], required: true}
  --yes: {takes: [bool], default: false}
noria workspaces: {}
noria workspaces list:
  --json: {takes: [bool], default: false}
noria workspaces new:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str]}
  --json: {takes: [bool], default: false}
noria workspaces rename:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
noria workspaces dashboard:
  --days: {takes: [int], default: 7}
  --json: {takes: [bool], default: false}
noria workspaces audit:
  --search: {takes: [str]}
  --platform: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria members: {}
noria members list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria members add:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --name: {takes: [str]}
  --email: {takes: [str]}
  --service: {takes: [bool], default: false}
  --json: {takes: [bool], default: false}
noria members import:
  argument 1: {takes: [Path], required: true}
  --encoding: {takes: [str]}
  --json: {takes: [bool], default: false}
noria members set-role:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
noria members remove:
  argument 1: {takes: [str], required: true}
noria members invite:
  argument 1: {takes: [str], required: true}
  argument 2: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria members invitations:
  --json: {takes: [bool], default: false}
noria members revoke-invitation:
  argument 1: {takes: [int], required: true}
noria accounts: {}
noria accounts list:
  --search: {takes: [str]}
  --json: {takes: [bool], default: false}
noria accounts show:
  argument 1: {takes: [str], default: me}
  --json: {takes: [bool], default: false}
noria accounts edit:
  argument 1: {takes: [str], required: true}
  --name: {takes: [str]}
  --activate: {takes: [bool]}
  --deactivate: {takes: [bool]}
  --platform-admin: {takes: [bool]}
  --no-platform-admin: {takes: [bool]}
  --json: {takes: [bool], default: false}
noria accounts reset-link:
  argument 1: {takes: [str], required: true}
  --json: {takes: [bool], default: false}
noria tokens: {}
noria tokens list:
  --user: {takes: [str], default: me}
  --json: {takes: [bool], default: false}
noria tokens new:
  argument 1: {takes: [str], required: true}
  --user: {takes: [str], default: me}
  --days: {takes: [int], default: 90}
  --json: {takes: [bool], default: false}
noria tokens revoke:
  argument 1: {takes: [int], required: true}
  --user: {takes: [str], default: me}
noria data: {}
noria data check:
  argument 1: {takes: [Path], required: true}
  --target: {takes: [str]}
  --kind: {takes: [str]}
  --drop: {takes: ['list[str]']}
  --time: {takes: [str]}
  --group: {takes: [str]}
  --series: {takes: [str]}
  --metric: {takes: [str]}
  --algorithm: {takes: ['list[str]']}
  --latency-ms: {takes: [float]}
  --region: {takes: [str]}
  --positive: {takes: [str]}
  --top: {takes: [float]}
  --class-weight: {takes: ['list[str]']}
  --threshold: {takes: [float]}
  --coverage: {takes: [float]}
  --horizon: {takes: [int]}
  --known: {takes: ['list[str]']}
  --timezone: {takes: [str]}
  --alarm-rate: {takes: [float]}
  --clusters: {takes: [int]}
  --user: {takes: [str]}
  --item: {takes: [str]}
  --rating: {takes: [str]}
  --topic: {takes: [str]}
  --test: {takes: [Path]}
  --encoding: {takes: [str]}
  --sep: {takes: [str]}
  --na: {takes: ['list[str]']}
  --type: {takes: ['list[str]']}
  --header: {takes: [str]}
  --decimal: {takes: [str]}
  --date-order: {takes: [str]}
  --sheet: {takes: [str]}
  --json: {takes: [bool], default: false}
