scripts:
  noria: {}
extras:
  cluster: {}
  language: {}
  dictionary: {}
  openvino: {}
  postgresql: {}
  redis: {}
  s3: {}
  speech: {}
  synthesis: {}
noria.issuers: {}
noria.engines:
  subprocess: {}
  sandbox: {}
  container: {}
noria.vendors:
  nvidia: {}
noria.policies:
  response-time: {}
  throughput: {}
  utilisation: {}
  strict-fifo: {}
  greedy-fifo: {}
noria.kinds:
  table-classification: {}
  table-regression: {}
  text-classification: {}
  image-classification: {}
  audio-classification: {}
  forecasting: {}
  anomaly-detection: {}
  clustering: {}
  recommendation: {}
  object-detection: {}
  ocr: {}
noria.algorithms:
  lightgbm: {}
  xgboost: {}
  mlp: {}
  linear: {}
  extra-trees: {}
  random-forest: {}
noria.methods:
  fuse: {}
  fp16: {}
  int8-dynamic: {}
  int8: {}
  prune: {}
  distil.networks: {}
  distil.tables: {}
  onnx: {}
noria.importers:
  lightgbm: {}
  xgboost: {}
  onnx: {}
  scikit-learn: {}
  pytorch: {}
  keras: {}
  tensorflow: {}
  caffe: {}
  mlflow: {}
  noria: {}
noria.formats:
  delimited: {}
  excel: {}
  jsonl: {}
  parquet: {}
noria.label_formats:
  csv: {}
  jsonl: {}
  folders: {}
  coco: {}
  voc: {}
  yolo: {}
  icdar: {}
  label-studio: {}
noria.capabilities:
  document-text: {}
  document-tables: {}
  handwriting: {}
  document-fields: {}
  seals-and-signatures: {}
  segmentation: {}
  parts-of-speech: {}
  entities: {}
  sentiment: {}
  keywords: {}
  summary: {}
  text-labels: {}
  spelling: {}
  risky-text: {}
  text-fields: {}
  knowledge-graph: {}
  graph-inference: {}
  graph-merging: {}
  entity-linking: {}
  graph-questions: {}
  relation-extraction: {}
  semantic-search: {}
  chinese-dictionary: {}
  face-detection: {}
  face-landmarks: {}
  face-comparison: {}
  face-search: {}
  face-liveness: {}
  hand-gestures: {}
  people-counting: {}
  people-tracks: {}
  body-key-points: {}
  person-attributes: {}
  risky-video: {}
  speech-recognition: {}
  speech-keywords: {}
  voice-commands: {}
  speech-synthesis: {}
  speaker-gender: {}
  speaker-age-group: {}
  recommendation: {}
  image-labels: {}
  objects: {}
  people: {}
  similar-images: {}
  logos: {}
  sensitive-images: {}
  image-review: {}
  adult-content: {}
