takes: [object]
.home: {takes: [string], required: true}
.port: {takes: [integer], default: 8600, most: 65531, least: 1024}
.workspace: {takes: ['null', string]}
.database_url: {takes: ['null', string]}
.cpus: {takes: [integer, 'null'], least: 5.0e-324}
.memory_mb: {takes: [integer, 'null'], least: 5.0e-324}
.gpus:
  takes: [array, 'null']
  '[]':
    takes: [object]
    .vendor: {takes: [string], default: nvidia}
    .model: {takes: [string], default: GPU}
    .memory_mb: {takes: [integer], least: 5.0e-324, required: true}
.disk_mb: {takes: [integer, 'null'], least: 5.0e-324}
.cgroups: {takes: [boolean], default: true}
.redis_url: {takes: ['null', string], least: 1}
.address: {takes: ['null', string]}
.node_silence_s: {takes: [number], default: 30, least: 2}
.suspend_grace_s: {takes: [number], default: 60, least: 0}
.scale_hook:
  takes: [array, 'null']
  least: 1
  '[]': {takes: [string]}
.gateways: {takes: [integer], default: 1, most: 16, least: 1}
.gateway_memory_mb: {takes: [integer], default: 2048, least: 5.0e-324}
.gateway_gpu_memory_mb: {takes: [integer], default: 8192, least: 0}
.gateway_max_body_mb: {takes: [integer], default: 16, most: 1024, least: 5.0e-324}
.gateway_max_rows: {takes: [integer], default: 10000, least: 5.0e-324}
.gateway_max_queue: {takes: [integer], default: 256, least: 5.0e-324}
.max_upload_gb: {takes: [number], default: 20, least: 5.0e-324}
.storage:
  takes: ['null', object]
  .url: {takes: [string], required: true}
  .endpoint: {takes: [string], default: ''}
  .region: {takes: [string], default: ''}
  .access_key: {takes: [string], default: ''}
  .secret_key: {takes: [string], default: ''}
.public_url: {takes: ['null', string], most: 2083, least: 1}
.listen: {takes: [string], default: 127.0.0.1}
.oidc_issuer: {takes: ['null', string], most: 2083, least: 1}
.oidc_client_id: {takes: ['null', string]}
.oidc_client_secret: {takes: ['null', string]}
.label_studio_url: {takes: ['null', string], most: 2083, least: 1}
.label_studio_token: {takes: ['null', string]}
.notify_urls:
  takes: [array, 'null']
  '[]': {takes: [string]}
.backup_timetable: {takes: ['null', string], most: 200}
.backup_folder: {takes: ['null', string]}
.backups_kept: {takes: [integer], default: 7, least: 1}
.url: {takes: ['null', string], most: 2083, least: 1}
.token: {takes: ['null', string]}
