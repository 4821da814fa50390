annotation_rounds:
  .assignment: {takes: [integer], least: 1, required: true}
batch_predict:
  .model: {takes: ['null', string], most: 100, least: 1}
  .version: {takes: [string], default: live, most: 32, least: 1}
  .dataset: {takes: ['null', string], choices: [null], most: 200}
  .dataset_version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .file: {takes: ['null', string], choices: [null], most: 255}
  .keep:
    takes: [array, 'null']
    most: 2000
    '[]': {takes: [string]}
  .intervals: {takes: [boolean], default: false}
  .values: {takes: ['null', object]}
  .encoding: {takes: ['null', string]}
  .sep: {takes: ['null', string]}
  .na:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .types: {takes: ['null', object]}
  .header:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .decimal: {takes: ['null', string], choices: [null, ., ',']}
  .date_order: {takes: ['null', string], choices: [null, dmy, mdy]}
  .sheet: {takes: ['null', string]}
  .cpus: {takes: [number], default: 1, most: 1000, least: 0.1}
  .memory_mb: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .cluster: {takes: ['null', string], most: 100}
  .priority: {takes: ['null', string], choices: [null, low, normal, high]}
  .upload: {takes: ['null', string]}
data_to_market:
  .file: {takes: ['null', string], choices: [null]}
  .dataset: {takes: ['null', string], choices: [null]}
  .target: {takes: ['null', string]}
  .name: {takes: ['null', string], most: 100}
  .kind: {takes: ['null', string], choices: [null, anomaly-detection, audio-classification, clustering, forecasting, image-classification, object-detection, ocr, recommendation, table-classification, table-regression, text-classification]}
  .drop:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .sensitive:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .features:
    takes: [array, 'null']
    most: 20
    '[]': {takes: [string], most: 200, least: 1}
  .budget: {takes: [number], default: 60, most: 604800, least: 1}
  .publish: {takes: [boolean], default: true}
  .time: {takes: ['null', string]}
  .group: {takes: ['null', string]}
  .series: {takes: ['null', string]}
  .test_file: {takes: ['null', string], choices: [null]}
  .metric: {takes: ['null', string], most: 200, least: 1}
  .positive: {takes: ['null', string], most: 200, least: 1}
  .top: {takes: ['null', number], most: 1000000000.0, least: 5.0e-324}
  .class_weights: {takes: ['null', object, string]}
  .threshold: {takes: ['null', number], most: 0.9999999999999999, least: 5.0e-324}
  .latency_ms: {takes: ['null', number], most: 60000, least: 5.0e-324}
  .algorithms:
    takes: [array, 'null']
    '[]': {takes: [string], most: 200, least: 1}
  .region: {takes: ['null', string], most: 200, least: 1}
  .coverage: {takes: [number], default: 0.8, most: 0.9999999999999999, least: 0.5}
  .horizon: {takes: [integer, 'null'], most: 10000, least: 1}
  .known:
    takes: [array, 'null']
    '[]': {takes: [string], most: 200, least: 1}
  .timezone: {takes: ['null', string], most: 200, least: 1}
  .alarm_rate: {takes: ['null', number], most: 0.5, least: 5.0e-324}
  .clusters: {takes: [integer, 'null'], most: 100, least: 2}
  .user: {takes: ['null', string], most: 200, least: 1}
  .item: {takes: ['null', string], most: 200, least: 1}
  .rating: {takes: ['null', string], most: 200, least: 1}
  .topic: {takes: ['null', string], most: 200, least: 1}
  .label: {takes: [boolean], default: false}
  .votes: {takes: [integer], default: 3, most: 50, least: 1}
  .classes:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .encoding: {takes: ['null', string]}
  .sep: {takes: ['null', string]}
  .na:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .types: {takes: ['null', object]}
  .header:
    takes: [array, 'null']
    '[]': {takes: [string]}
  .decimal: {takes: ['null', string], choices: [null, ., ',']}
  .date_order: {takes: ['null', string], choices: [null, dmy, mdy]}
  .sheet: {takes: ['null', string]}
  .cpus: {takes: [integer, 'null'], most: 100000, least: 1}
  .gpus: {takes: ['null', number], most: 64, least: 0}
  .gpu_model: {takes: ['null', string], most: 100}
  .memory_mb: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .cluster: {takes: ['null', string], most: 100}
  .priority: {takes: ['null', string], choices: [null, low, normal, high]}
  .shards: {takes: [integer, 'null'], most: 64, least: 1}
  .upload: {takes: ['null', string]}
  .test_upload: {takes: ['null', string]}
  .dataset_version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .search_from: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .rollout: {takes: [boolean], default: false}
monitor:
  .scene: {takes: ['null', string]}
optimise_model:
  .file: {takes: ['null', string], choices: [null]}
  .model: {takes: ['null', string], most: 200, least: 1}
  .version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .name: {takes: ['null', string], most: 100}
  .dataset: {takes: ['null', string], choices: [null]}
  .cut:
    takes: [array, 'null']
    most: 100
    '[]': {takes: [string], most: 200, least: 1}
  .publish: {takes: [boolean], default: true}
  .rollout: {takes: [boolean], default: false}
  .format: {takes: ['null', string], most: 200, least: 1}
  .kind: {takes: ['null', string], most: 200, least: 1}
  .target: {takes: ['null', string], most: 200, least: 1}
  .classes:
    takes: [array, 'null']
    '[]': {takes: [string], most: 200, least: 1}
  .columns:
    takes: [array, 'null']
    '[]': {takes: [string], most: 200, least: 1}
  .signature: {takes: ['null', object]}
  .environment: {takes: ['null', string], most: 200, least: 1}
  .methods:
    takes: [array, 'null']
    '[]': {takes: [string], most: 200, least: 1}
  .max_loss: {takes: ['null', number], most: 100, least: 0}
  .max_latency_ms: {takes: ['null', number], least: 5.0e-324}
  .max_size_mb: {takes: ['null', number], least: 5.0e-324}
  .provider: {takes: ['null', string], most: 200, least: 1}
  .metric: {takes: ['null', string], most: 200, least: 1}
  .prefer: {takes: ['null', string], choices: [null, speed, size, accuracy]}
  .budget: {takes: [number], default: 300, most: 604800, least: 1}
  .cpus: {takes: [integer, 'null'], most: 100000, least: 1}
  .gpus: {takes: ['null', number], most: 64, least: 0}
  .gpu_model: {takes: ['null', string], most: 100}
  .memory_mb: {takes: [integer, 'null'], most: 2147483647, least: 1}
  .cluster: {takes: ['null', string], most: 100}
  .priority: {takes: ['null', string], choices: [null, low, normal, high]}
  .upload: {takes: ['null', string]}
  .dataset_version: {takes: [integer, 'null'], most: 2147483647, least: 1}
batch_timetable_1: {}
feed_1: {}
loop_1: {}
