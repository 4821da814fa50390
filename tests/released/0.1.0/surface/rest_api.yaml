GET /api/v1/workspaces:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id001
          is: [object]
          .code: {is: [string]}
          .name: {is: [string]}
          .role: {is: ['null', string], gives: [consumer, annotator, reviewer, developer, project-admin, workspace-admin]}
          .permissions:
            is: [array]
            '[]': {is: [string], gives: [call, label, review, organise, catalogue, read, edit, train, script, model-code, prioritise, publish, share, reveal, delete, people, audit]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces:
  body:
    application/json:
      takes: [object]
      .code: {takes: [string], most: 100, required: true}
      .name: {takes: ['null', string], most: 100, least: 1}
    required: true
  answer 201:
    application/json: *id001
GET /api/v1/accounts: &id014
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id002
          is: [object]
          .username: {is: [string]}
          .name: {is: [string]}
          .email: {is: ['null', string]}
          .service: {is: [boolean]}
          .active: {is: [boolean]}
          .platform_admin: {is: [boolean]}
          .roles:
            is: [object]
            '{}': {is: [string], gives: [consumer, annotator, reviewer, developer, project-admin, workspace-admin]}
          .signed_in_at: {is: ['null', string]}
          .managed: {is: [boolean]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
PUT /api/v1/accounts/me/password:
  body:
    application/json:
      takes: [object]
      .current: {takes: [string], most: 1000, required: true}
      .new: {takes: [string], most: 1000, required: true}
    required: true
  answer 204: {}
GET /api/v1/accounts/{username}:
  answer 200: &id003
    application/json: *id002
PATCH /api/v1/accounts/{username}:
  body:
    application/json:
      takes: [object]
      .name: {takes: ['null', string], most: 100, least: 1}
      .active: {takes: [boolean, 'null']}
      .platform_admin: {takes: [boolean, 'null']}
    required: true
  answer 200: *id003
POST /api/v1/accounts/{username}/reset-link:
  answer 201:
    application/json:
      is: [object]
      .id: {is: [integer]}
      .link: {is: [string]}
      .expires_at: {is: [string]}
GET /api/v1/accounts/{username}/tokens:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .name: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
          .expires_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/accounts/{username}/tokens:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .days: {takes: [integer], default: 90, most: 3650.0, least: 1.0}
    required: true
  answer 201:
    application/json:
      is: [object]
      .id: {is: [integer]}
      .name: {is: [string]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .expires_at: {is: [string]}
      .token: {is: [string]}
DELETE /api/v1/accounts/{username}/tokens/{token_id}:
  answer 204: {}
GET /api/v1/audit: &id013
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .created_at: {is: [string]}
          .workspace: {is: ['null', string]}
          .actor: {is: [string]}
          .action: {is: [string]}
          .subject: {is: [string]}
          .details: {is: [object]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/scheduler:
  answer 200:
    application/json:
      is: [object]
      .total:
        is: [object]
        .cpus: {is: [number]}
        .memory_mb: {is: [number]}
        .disk_mb: {is: [number]}
        .gpus: {is: [number]}
        .gpu_memory_mb: {is: [number]}
      .used:
        is: [object]
        .cpus: {is: [number]}
        .memory_mb: {is: [number]}
        .disk_mb: {is: [number]}
        .gpus: {is: [number]}
        .gpu_memory_mb: {is: [number]}
      .free:
        is: [object]
        .cpus: {is: [number]}
        .memory_mb: {is: [number]}
        .disk_mb: {is: [number]}
        .gpus: {is: [number]}
        .gpu_memory_mb: {is: [number]}
      .clusters: &id005
        is: [array]
        '[]': &id006
          is: [object]
          .total:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [number]}
            .disk_mb: {is: [number]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [number]}
          .used:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [number]}
            .disk_mb: {is: [number]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [number]}
          .free:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [number]}
            .disk_mb: {is: [number]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [number]}
          .code: {is: [string]}
          .purpose: {is: [string], gives: [training, inference]}
          .description: {is: [string]}
          .policy: {is: [string]}
          .scaling:
            is: [object]
            .fewest_nodes: {is: [integer]}
            .most_nodes: {is: [integer, 'null']}
            .by_load: {is: [boolean]}
            .lends: {is: [boolean]}
            .idle_s: {is: [number]}
            .timetable:
              is: [array]
              '[]':
                is: [object]
                .days:
                  is: [array]
                  '[]': {is: [string], gives: [mon, tue, wed, thu, fri, sat, sun]}
                .start: {is: [string]}
                .end: {is: [string]}
                .nodes: {is: [integer]}
            .timezone: {is: [string]}
          .long_wait_s: {is: [number]}
          .long_run_s: {is: [number]}
          .nodes: {is: [integer]}
          .healthy_nodes: {is: [integer]}
          .unhealthy_nodes: {is: [integer]}
          .running: {is: [integer]}
          .waiting: {is: [integer]}
          .workspaces:
            is: [array]
            '[]':
              is: [object]
              .workspace: {is: [string]}
              .quota:
                is: ['null', object]
                .gpus: {is: [number]}
                .cpus: {is: [number]}
                .weight: {is: [number]}
                .most_gpus: {is: ['null', number]}
                .most_cpus: {is: ['null', number]}
              .used:
                is: [object]
                .cpus: {is: [number]}
                .memory_mb: {is: [number]}
                .disk_mb: {is: [number]}
                .gpus: {is: [number]}
                .gpu_memory_mb: {is: [number]}
              .borrowed_gpus: {is: [number]}
              .free_gpus: {is: [number]}
              .waiting: {is: [integer]}
      .nodes: &id009
        is: [array]
        '[]': &id010
          is: [object]
          .total:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [number]}
            .disk_mb: {is: [number]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [number]}
          .used:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [number]}
            .disk_mb: {is: [number]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [number]}
          .free:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [number]}
            .disk_mb: {is: [number]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [number]}
          .name: {is: [string]}
          .description: {is: [string]}
          .level: {is: [integer]}
          .clusters:
            is: [array]
            '[]': {is: [string]}
          .lent_to: {is: ['null', string]}
          .suspended: {is: [boolean]}
          .health: {is: [string], gives: [joining, healthy, unhealthy, 'off', starting, stopping]}
          .trouble: {is: [string]}
          .on_demand: {is: [boolean]}
          .address: {is: [string]}
          .seen_at: {is: ['null', string]}
          .engines:
            is: [array]
            '[]': {is: [string]}
          .limits: {is: [string]}
          .gpus:
            is: [array]
            '[]':
              is: [object]
              .number: {is: [integer]}
              .vendor: {is: [string]}
              .model: {is: [string]}
              .memory_mb: {is: [integer]}
              .used: {is: [number]}
              .used_mb: {is: [integer]}
              .foreign_mb: {is: [integer]}
              .free: {is: [number]}
              .set_aside: {is: [boolean]}
              .shards: {is: [integer]}
          .shards: {is: [integer]}
      .running: &id004
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .workspace: {is: [string]}
          .name: {is: [string]}
          .state: {is: [string], gives: [waiting, running, suspended, succeeded, failed, cancelled]}
          .reason: {is: [string]}
          .place: {is: [integer, 'null']}
          .cluster: {is: [string]}
          .priority: {is: [string], gives: [low, normal, high, urgent]}
          .needs:
            is: [object]
            .cpus: {is: [number]}
            .memory_mb: {is: [integer]}
            .disk_mb: {is: [integer]}
            .gpus: {is: [number]}
            .gpu_memory_mb: {is: [integer]}
            .gpu_model: {is: [string]}
            .level: {is: [integer]}
          .teamwork: {is: [string], gives: [apart, together, helping]}
          .shard_count: {is: [integer]}
          .running_shards: {is: [integer]}
          .nodes:
            is: [array]
            '[]': {is: [string]}
          .done: {is: ['null', number]}
          .metrics:
            is: [object]
            '{}': {is: ['null', number]}
          .finish_at: {is: ['null', string]}
          .alerts:
            is: [array]
            '[]': {is: [string], gives: [long-wait, long-run, stalled, slow]}
          .moves:
            is: [array]
            '[]': {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
          .started_at: {is: ['null', string]}
          .ended_at: {is: ['null', string]}
      .queue: *id004
GET /api/v1/scheduler/spending:
  query days: {takes: [integer], default: 30, most: 3660, least: 1}
  answer 200:
    application/json:
      is: [array]
      '[]':
        is: [object]
        .workspace: {is: [string]}
        .gpu_hours: {is: [number]}
        .cpu_hours: {is: [number]}
        .jobs: {is: [integer]}
GET /api/v1/scheduler/metrics:
  answer 200:
    text/plain: {is: [string]}
GET /api/v1/clusters:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items: *id005
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/clusters:
  body:
    application/json:
      takes: [object]
      .code: {takes: [string], most: 100, least: 1, required: true}
      .purpose: {takes: [string], default: training, choices: [training, inference]}
      .description: {takes: [string], default: '', most: 2000}
      .policy: {takes: [string], default: response-time, most: 100, least: 1}
      .scaling:
        takes: [object]
        default: {fewest_nodes: 0, by_load: true, lends: false, idle_s: 600.0, timetable: [], timezone: UTC}
        .fewest_nodes: {takes: [integer], default: 0, most: 100000.0, least: 0.0}
        .most_nodes: {takes: [integer, 'null'], most: 100000.0, least: 0.0}
        .by_load: {takes: [boolean], default: true}
        .lends: {takes: [boolean], default: false}
        .idle_s: {takes: [number], default: 600, most: 10000000.0, least: 0.0}
        .timetable: &id008
          takes: [array]
          most: 50
          '[]':
            takes: [object]
            .days:
              takes: [array]
              default: [mon, tue, wed, thu, fri, sat, sun]
              least: 1
              '[]': {takes: [string], choices: [mon, tue, wed, thu, fri, sat, sun]}
            .start: {takes: [string], required: true}
            .end: {takes: [string], required: true}
            .nodes: {takes: [integer], most: 100000.0, least: 0.0, required: true}
        .timezone: {takes: [string], default: UTC}
      .long_wait_s: {takes: [number], default: 600, most: 100000000.0, least: 1.0}
      .long_run_s: {takes: [number], default: 86400, most: 100000000.0, least: 1.0}
    required: true
  answer 201: &id007
    application/json: *id006
GET /api/v1/clusters/{cluster}:
  answer 200: *id007
PATCH /api/v1/clusters/{cluster}:
  body:
    application/json:
      takes: [object]
      .purpose: {takes: ['null', string], choices: [training, inference]}
      .description: {takes: ['null', string], most: 2000}
      .policy: {takes: ['null', string], most: 100, least: 1}
      .scaling:
        takes: ['null', object]
        .fewest_nodes: {takes: [integer], default: 0, most: 100000.0, least: 0.0}
        .most_nodes: {takes: [integer, 'null'], most: 100000.0, least: 0.0}
        .by_load: {takes: [boolean], default: true}
        .lends: {takes: [boolean], default: false}
        .idle_s: {takes: [number], default: 600, most: 10000000.0, least: 0.0}
        .timetable: *id008
        .timezone: {takes: [string], default: UTC}
      .long_wait_s: {takes: ['null', number], most: 100000000.0, least: 1.0}
      .long_run_s: {takes: ['null', number], most: 100000000.0, least: 1.0}
    required: true
  answer 200: *id007
DELETE /api/v1/clusters/{cluster}:
  answer 204: {}
PUT /api/v1/clusters/{cluster}/quotas/{tenant}:
  body:
    application/json:
      takes: [object]
      .gpus: {takes: [number], default: 0, most: 1000000.0, least: 0.0}
      .cpus: {takes: [number], default: 0, most: 1000000.0, least: 0.0}
      .weight: {takes: [number], default: 1, most: 1000.0, least: 0.001}
      .most_gpus: {takes: ['null', number], most: 1000000.0, least: 0.0}
      .most_cpus: {takes: ['null', number], most: 1000000.0, least: 0.0}
    required: true
  answer 200: *id007
DELETE /api/v1/clusters/{cluster}/quotas/{tenant}:
  answer 204: {}
GET /api/v1/nodes:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query health: {takes: ['null', string], choices: [joining, healthy, unhealthy, 'off', starting, stopping]}
  answer 200:
    application/json:
      is: [object]
      .items: *id009
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/nodes:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .clusters:
        takes: [array]
        default: [training]
        most: 50
        least: 1
        '[]': {takes: [string], most: 100, least: 1}
      .description: {takes: [string], default: '', most: 2000}
      .level: {takes: [integer], default: 0, most: 100.0, least: 0.0}
      .on_demand: {takes: [boolean], default: false}
      .cpus: {takes: [integer], default: 0, most: 100000.0, least: 0.0}
      .memory: {takes: ['null', string]}
      .disk: {takes: ['null', string]}
      .gpus: {takes: [integer], default: 0, most: 64.0, least: 0.0}
      .gpu_model: {takes: [string], default: GPU, most: 100, least: 1}
      .gpu_memory: {takes: ['null', string]}
    required: true
  answer 201:
    application/json:
      is: [object]
      .node: {is: [string]}
      .token: {is: [string]}
      .command: {is: [string]}
      .expires_at: {is: ['null', string]}
GET /api/v1/nodes/{node}: &id012
  answer 200: &id011
    application/json: *id010
PATCH /api/v1/nodes/{node}:
  body:
    application/json:
      takes: [object]
      .clusters:
        takes: [array, 'null']
        most: 50
        least: 1
        '[]': {takes: [string], most: 100, least: 1}
      .description: {takes: ['null', string], most: 2000}
      .level: {takes: [integer, 'null'], most: 100.0, least: 0.0}
      .set_aside:
        takes: [array, 'null']
        most: 64
        '[]': {takes: [integer]}
    required: true
  answer 200: *id011
DELETE /api/v1/nodes/{node}:
  answer 204: {}
POST /api/v1/nodes/{node}/suspend: *id012
POST /api/v1/nodes/{node}/activate: *id012
POST /api/v1/nodes/{node}/token:
  answer 200:
    application/json:
      is: [object]
      .node: {is: [string]}
      .token: {is: [string]}
      .command: {is: [string]}
      .expires_at: {is: ['null', string]}
POST /api/v1/node-joins:
  body:
    application/json:
      takes: [object]
      .token: {takes: [string], most: 200, required: true}
      .version: {takes: [string], most: 100, required: true}
      .address: {takes: [string], most: 253, required: true}
      .offer:
        takes: [object]
        .cpus: {takes: [integer], default: 0, most: 100000.0, least: 0.0}
        .memory_mb: {takes: [integer], default: 0, most: 2147483647.9999998, least: 0.0}
        .disk_mb: {takes: [integer], default: 0, most: 2147483647.9999998, least: 0.0}
        .gpus:
          takes: [array]
          most: 64
          '[]':
            takes: [object]
            .number: {takes: [integer], least: 0.0, required: true}
            .vendor: {takes: [string], default: nvidia, most: 100}
            .model: {takes: [string], default: GPU, most: 100}
            .memory_mb: {takes: [integer], most: 2147483647.9999998, least: 5.0e-324, required: true}
            .foreign_mb: {takes: [integer], default: 0, least: 0.0}
        .engines:
          takes: [array]
          '[]': {takes: [string]}
        .limits: {takes: [string], default: ''}
        required: true
    required: true
  answer 200:
    application/json:
      is: [object]
      .name: {is: [string]}
      .redis_url: {is: [string]}
PATCH /api/v1/workspaces/{workspace}:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
    required: true
  answer 204: {}
GET /api/v1/workspaces/{workspace}/dashboard:
  query days: {takes: [integer], default: 7, most: 90, least: 1}
  answer 200:
    application/json:
      is: [object]
      .days: {is: [integer]}
      .building:
        is: ['null', object]
        .scenes:
          is: [object]
          .value: {is: [number]}
          .before: {is: [number]}
        .scenes_by_kind:
          is: [object]
          '{}': {is: [integer]}
        .models:
          is: [object]
          .value: {is: [number]}
          .before: {is: [number]}
        .publish_rate:
          is: [object]
          .value: {is: [number]}
          .before: {is: [number]}
        .trainings:
          is: [object]
          '{}': {is: [integer]}
        .recent_trainings: &id037
          is: [array]
          '[]': &id035
            is: [object]
            .id: {is: [integer]}
            .dag_run_id: {is: [string]}
            .made: {is: [string], gives: [trained, imported, optimised, installed]}
            .source:
              is: ['null', object]
              .model: {is: ['null', string]}
              .version: {is: [integer, 'null']}
              .training: {is: [integer, 'null']}
              .file: {is: ['null', string]}
              .sha256: {is: ['null', string]}
              .format: {is: ['null', string]}
              .runs_code: {is: [boolean]}
            .state: {is: [string], gives: [pending, training, trained, failed]}
            .moves:
              is: [array]
              '[]': {is: [string], gives: [start, stop, train-again, delete, publish, verify, close, roll-back]}
            .created_by: {is: [string]}
            .created_at: {is: [string]}
            .ended_at: {is: ['null', string]}
            .scene: {is: ['null', string]}
            .scene_name: {is: ['null', string]}
            .model: {is: ['null', string]}
            .data:
              is: ['null', object]
              .dataset: {is: [string]}
              .version: {is: [integer]}
              .rows: {is: [integer]}
              .labelled: {is: [integer]}
            .searched: {is: ['null', number]}
            .version: {is: [integer, 'null']}
            .live: {is: [boolean]}
            .scores:
              is: ['null', object]
              .metric: {is: [string]}
              .values:
                is: [object]
                '{}': {is: [number]}
              .rows: {is: [integer]}
              .positive: {is: ['null', string]}
              .top: {is: ['null', number]}
            .verdict:
              is: ['null', object]
              .promoted: {is: [boolean]}
              .rival: {is: [integer, 'null']}
              .metric: {is: ['null', string]}
              .loss: {is: ['null', number]}
              .rival_loss: {is: ['null', number]}
              .reason: {is: [string]}
              .held: {is: [boolean]}
            .failure:
              is: ['null', object]
              .message: {is: [string]}
              .refused: {is: [boolean]}
      .serving:
        is: ['null', object]
        .published:
          is: [object]
          .value: {is: [number]}
          .before: {is: [number]}
        .calls:
          is: [object]
          .value: {is: [number]}
          .before: {is: [number]}
        .calls_by_day:
          is: [object]
          '{}': {is: [integer]}
        .services:
          is: [array]
          '[]':
            is: [object]
            .code: {is: [string]}
            .name: {is: [string]}
            .calls: {is: [integer]}
            .week:
              is: [array]
              '[]': {is: [integer]}
      .labelling:
        is: ['null', object]
        .my_work: &id034
          is: [array]
          '[]':
            is: [object]
            .assignment: {is: [integer]}
            .name: {is: [string]}
            .instructions: {is: [string]}
            .round: {is: [integer]}
            .review: {is: [boolean]}
            .total: {is: [integer]}
            .done: {is: [integer]}
            .to_take: {is: [integer]}
            .ends_at: {is: ['null', string]}
            .studio_project: {is: [integer, 'null']}
            .url: {is: ['null', string]}
        .assignments: {is: [integer, 'null']}
        .running: {is: [integer, 'null']}
        .items: {is: [integer, 'null']}
        .items_done: {is: [integer, 'null']}
        .recent: &id030
          is: [array]
          '[]':
            is: [object]
            .id: {is: [integer]}
            .name: {is: [string]}
            .project: {is: [string]}
            .project_name: {is: [string]}
            .dataset: {is: [string]}
            .state: {is: [string], gives: [pending, running, finished]}
            .url: {is: [string]}
            .items: {is: [integer]}
            .items_done: {is: [integer]}
            .counts:
              is: [object]
              '{}': {is: [integer]}
            .answers: {is: [integer]}
            .copies: {is: [integer]}
            .ends_at: {is: ['null', string]}
            .created_by: {is: [string]}
            .created_at: {is: [string]}
GET /api/v1/workspaces/{workspace}/audit: *id013
GET /api/v1/workspaces/{workspace}/members: *id014
POST /api/v1/workspaces/{workspace}/members:
  body:
    application/json:
      takes: [object]
      .username: {takes: [string], required: true}
      .role: {takes: [string], choices: [consumer, annotator, reviewer, developer, project-admin, workspace-admin], required: true}
      .name: {takes: ['null', string], most: 100, least: 1}
      .email: {takes: ['null', string], most: 254}
      .service: {takes: [boolean], default: false}
    required: true
  answer 201:
    application/json:
      is: [object]
      .username: {is: [string]}
      .role: {is: [string], gives: [consumer, annotator, reviewer, developer, project-admin, workspace-admin]}
      .link: {is: ['null', string]}
POST /api/v1/workspaces/{workspace}/member-imports:
  body:
    application/json:
      takes: [object]
      .upload: {takes: [string], required: true}
      .encoding: {takes: ['null', string]}
    required: true
  answer 201:
    application/json:
      is: [array]
      '[]':
        is: [object]
        .username: {is: [string]}
        .role: {is: [string], gives: [consumer, annotator, reviewer, developer, project-admin, workspace-admin]}
        .link: {is: ['null', string]}
PUT /api/v1/workspaces/{workspace}/members/{username}:
  body:
    application/json:
      takes: [object]
      .role: {takes: [string], choices: [consumer, annotator, reviewer, developer, project-admin, workspace-admin], required: true}
    required: true
  answer 204: {}
DELETE /api/v1/workspaces/{workspace}/members/{username}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/invitations:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .name: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
          .expires_at: {is: [string]}
          .workspace: {is: [string]}
          .role: {is: [string], gives: [consumer, annotator, reviewer, developer, project-admin, workspace-admin]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/invitations:
  body:
    application/json:
      takes: [object]
      .role: {takes: [string], choices: [consumer, annotator, reviewer, developer, project-admin, workspace-admin], required: true}
      .name: {takes: [string], most: 100, least: 1, required: true}
    required: true
  answer 201:
    application/json:
      is: [object]
      .id: {is: [integer]}
      .link: {is: [string]}
      .expires_at: {is: [string]}
DELETE /api/v1/workspaces/{workspace}/invitations/{invitation_id}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/scenes:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query kind: {takes: ['null', string]}
  answer 200: &id057
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .code: {is: [string]}
          .name: {is: [string]}
          .kind: {is: [string]}
          .description: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
          .versions: {is: [integer]}
          .latest_version: {is: [integer, 'null']}
          .state: {is: [string], gives: [unpublished, published]}
          .live_version: {is: [integer, 'null']}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/scenes:
  body:
    application/json:
      takes: [object]
      .kind: {takes: [string], required: true}
      .name: {takes: [string], most: 100, least: 1, required: true}
      .code: {takes: ['null', string]}
      .description: {takes: [string], default: '', most: 2000}
    required: true
  answer 201: &id015
    application/json:
      is: [object]
      .code: {is: [string]}
      .name: {is: [string]}
      .kind: {is: [string]}
      .description: {is: [string]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .versions: {is: [integer]}
      .latest_version: {is: [integer, 'null']}
      .state: {is: [string], gives: [unpublished, published]}
      .live_version: {is: [integer, 'null']}
      .aliases:
        is: [array]
        '[]': {is: [string]}
      .trainings: {is: [integer]}
      .running: {is: [integer]}
      .keys: {is: [integer]}
      .calls: {is: [integer]}
GET /api/v1/workspaces/{workspace}/scenes/{name}:
  answer 200: *id015
PATCH /api/v1/workspaces/{workspace}/scenes/{name}:
  body:
    application/json:
      takes: [object]
      .name: {takes: ['null', string], most: 100, least: 1}
      .code: {takes: ['null', string]}
      .description: {takes: ['null', string], most: 2000}
    required: true
  answer 200: *id015
DELETE /api/v1/workspaces/{workspace}/scenes/{name}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/uploads:
  query size: {takes: [integer], default: 0, least: 0}
  query files: {takes: [integer], default: 0, least: 0}
  answer 201:
    application/json:
      is: [object]
      .id: {is: [string]}
      .files:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .received: {is: [integer]}
          .complete: {is: [boolean]}
GET /api/v1/workspaces/{workspace}/uploads/{upload}:
  answer 200:
    application/json:
      is: [object]
      .id: {is: [string]}
      .files:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .received: {is: [integer]}
          .complete: {is: [boolean]}
DELETE /api/v1/workspaces/{workspace}/uploads/{upload}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/uploads/{upload}/check:
  body:
    application/json:
      takes: [object]
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
    required: true
  answer 200:
    application/json:
      is: ['null', object]
      .rows: {is: [integer]}
      .columns:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .type: {is: [string], gives: [number, category, text, datetime, id]}
          .missing: {is: [integer]}
          .utc: {is: [boolean]}
      .classes:
        is: [object]
        '{}': {is: [integer]}
      .problems:
        is: [array]
        '[]':
          is: [object]
          .severity: {is: [string], gives: [error, warning, note]}
          .message: {is: [string]}
          .column: {is: ['null', string]}
      .kind: {is: ['null', string]}
      .inputs:
        is: [array]
        '[]': {is: [string]}
      .unlabelled: {is: [integer]}
PUT /api/v1/workspaces/{workspace}/uploads/{upload}/files:
  body:
    application/octet-stream: {takes: [string]}
  answer 204: {}
PUT /api/v1/workspaces/{workspace}/uploads/{upload}/files/{name}:
  query offset: {takes: [integer], default: 0, least: 0}
  query size: {takes: [integer, 'null'], least: 0}
  body:
    application/octet-stream: {takes: [string]}
  answer 204: {}
GET /api/v1/workspaces/{workspace}/datasets:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query kind: {takes: ['null', string]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id016
          is: [object]
          .code: {is: [string]}
          .workspace: {is: [string]}
          .name: {is: [string]}
          .description: {is: [string]}
          .holds: {is: [string], gives: [table, media, files]}
          .target: {is: ['null', string]}
          .kind: {is: ['null', string]}
          .drop:
            is: [array]
            '[]': {is: [string]}
          .time: {is: ['null', string]}
          .group: {is: ['null', string]}
          .series: {is: ['null', string]}
          .own_test: {is: [boolean]}
          .sensitive:
            is: [array]
            '[]': {is: [string]}
          .sharing:
            is: ['null', object]
            .all: {is: [boolean]}
            .workspaces:
              is: [array]
              '[]': {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
          .latest:
            is: [object]
            .id: {is: [integer]}
            .number: {is: [integer]}
            .items: {is: [integer]}
            .labelled: {is: [integer]}
            .source: {is: [string]}
            .created_by: {is: [string]}
            .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/datasets:
  body:
    application/json:
      takes: [object]
      .target: {takes: ['null', string]}
      .kind: {takes: ['null', string]}
      .drop:
        takes: [array]
        '[]': {takes: [string]}
      .time: {takes: ['null', string]}
      .group: {takes: ['null', string]}
      .series: {takes: ['null', string]}
      .test_upload: {takes: ['null', string]}
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .upload: {takes: [string], required: true}
      .name: {takes: [string], most: 100, least: 1, required: true}
      .description: {takes: [string], default: '', most: 2000}
      .holds: {takes: ['null', string], choices: [table, media, files]}
      .sensitive:
        takes: [array]
        '[]': {takes: [string]}
    required: true
  answer 201: &id017
    application/json: *id016
GET /api/v1/workspaces/{workspace}/datasets/{name}:
  answer 200: *id017
PATCH /api/v1/workspaces/{workspace}/datasets/{name}:
  body:
    application/json:
      takes: [object]
      .name: {takes: ['null', string], most: 100, least: 1}
      .description: {takes: ['null', string], most: 2000}
      .sensitive:
        takes: [array, 'null']
        '[]': {takes: [string]}
    required: true
  answer 200: *id017
DELETE /api/v1/workspaces/{workspace}/datasets/{name}:
  answer 204: {}
PUT /api/v1/workspaces/{workspace}/datasets/{name}/sharing:
  body:
    application/json:
      takes: [object]
      .all: {takes: [boolean], default: false}
      .workspaces:
        takes: [array]
        most: 1000
        '[]': {takes: [string]}
    required: true
  answer 200: *id017
GET /api/v1/workspaces/{workspace}/datasets/{name}/versions:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .number: {is: [integer]}
          .items: {is: [integer]}
          .labelled: {is: [integer]}
          .source: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/datasets/{name}/versions:
  body:
    application/json:
      takes: [object]
      .target: {takes: ['null', string]}
      .kind: {takes: ['null', string]}
      .drop:
        takes: [array]
        '[]': {takes: [string]}
      .time: {takes: ['null', string]}
      .group: {takes: ['null', string]}
      .series: {takes: ['null', string]}
      .test_upload: {takes: ['null', string]}
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .upload: {takes: [string], required: true}
      .replace: {takes: [boolean], default: false}
    required: true
  answer 201:
    application/json:
      is: [object]
      .id: {is: [integer]}
      .number: {is: [integer]}
      .items: {is: [integer]}
      .labelled: {is: [integer]}
      .source: {is: [string]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .broken: {is: ['null', string]}
      .problems:
        is: [array]
        '[]':
          is: [object]
          .severity: {is: [string], gives: [error, warning, note]}
          .message: {is: [string]}
          .column: {is: ['null', string]}
GET /api/v1/workspaces/{workspace}/datasets/{name}/preview:
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200:
    application/json:
      is: [object]
      .rows: {is: [integer]}
      .columns:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .type: {is: [string], gives: [number, category, text, datetime, id]}
          .missing: {is: [integer]}
          .distinct: {is: [integer]}
          .sensitive: {is: [boolean]}
          .lowest: {is: ['null', string]}
          .highest: {is: ['null', string]}
          .mean: {is: ['null', number]}
          .median: {is: ['null', number]}
          .bars:
            is: [array]
            '[]':
              is: [object]
              .label: {is: [string]}
              .count: {is: [integer]}
      .head:
        is: [array]
        '[]':
          is: [array]
          '[]': {is: ['null', string]}
      .problems:
        is: [array]
        '[]':
          is: [object]
          .severity: {is: [string], gives: [error, warning, note]}
          .message: {is: [string]}
          .column: {is: ['null', string]}
GET /api/v1/workspaces/{workspace}/datasets/{name}/difference:
  query before: {takes: [integer], most: 2147483647, least: 1, required: true}
  query after: {takes: [integer], most: 2147483647, least: 1, required: true}
  answer 200:
    application/json:
      is: [object]
      .added: {is: [integer]}
      .removed: {is: [integer]}
      .relabelled: {is: [integer]}
      .unchanged: {is: [integer]}
      .shown:
        is: [array]
        '[]': {is: [string]}
      .added_rows:
        is: [array]
        '[]':
          is: [array]
          '[]': {is: ['null', string]}
      .removed_rows:
        is: [array]
        '[]':
          is: [array]
          '[]': {is: ['null', string]}
      .columns:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .before: &id018
            is: ['null', object]
            .name: {is: [string]}
            .type: {is: [string], gives: [number, category, text, datetime, id]}
            .missing: {is: [integer]}
            .distinct: {is: [integer]}
            .sensitive: {is: [boolean]}
            .lowest: {is: ['null', string]}
            .highest: {is: ['null', string]}
            .mean: {is: ['null', number]}
            .median: {is: ['null', number]}
            .bars:
              is: [array]
              '[]':
                is: [object]
                .label: {is: [string]}
                .count: {is: [integer]}
          .after: *id018
GET /api/v1/workspaces/{workspace}/datasets/{name}/download:
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  query format: {takes: ['null', string], choices: [csv, parquet, original]}
  query labelled: {takes: [boolean], default: false}
  query reveal: {takes: [boolean], default: false}
  answer 200: {}
GET /api/v1/workspaces/{workspace}/datasets/{name}/contract:
  answer 200:
    application/json:
      is: [object]
      .suite: {is: [string]}
PUT /api/v1/workspaces/{workspace}/datasets/{name}/contract:
  body:
    application/json:
      takes: [object]
      .suite: {takes: [string], required: true}
    required: true
  answer 204: {}
POST /api/v1/workspaces/{workspace}/datasets/{name}/contract/accept: &id019
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200:
    application/json:
      is: [object]
      .rows: {is: [integer]}
      .rules: {is: [integer]}
      .findings:
        is: [array]
        '[]':
          is: [object]
          .column: {is: ['null', string]}
          .rule: {is: [string]}
          .severity: {is: [string], gives: [error, warning, note]}
          .unexpected_count: {is: [integer]}
          .samples:
            is: [array]
            '[]':
              is: [object]
              .row: {is: [integer]}
              .value: {is: ['null', string]}
          .observed: {is: ['null', string]}
      .held:
        is: [array]
        '[]':
          is: [object]
          .column: {is: ['null', string]}
          .rule: {is: [string]}
GET /api/v1/workspaces/{workspace}/datasets/{name}/validation: *id019
GET /api/v1/workspaces/{workspace}/datasets/{name}/report:
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200:
    text/html: {is: [string]}
GET /api/v1/workspaces/{workspace}/feature-sets:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id020
          is: [object]
          .code: {is: [string]}
          .dataset: {is: [string]}
          .version: {is: [integer]}
          .rows: {is: [integer]}
          .key: {is: [string]}
          .time: {is: [string]}
          .columns:
            is: [array]
            '[]': {is: [string]}
          .max_age_hours: {is: ['null', number]}
          .timezone: {is: [string]}
          .problem: {is: ['null', string]}
          .models:
            is: [array]
            '[]': {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/feature-sets:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .dataset: {takes: [string], most: 200, least: 1, required: true}
      .key: {takes: [string], most: 200, least: 1, required: true}
      .time: {takes: [string], most: 200, least: 1, required: true}
      .columns:
        takes: [array]
        most: 500
        '[]': {takes: [string], most: 200, least: 1}
      .max_age_hours: {takes: ['null', number], most: 876000.0, least: 5.0e-324}
      .timezone: {takes: [string], default: UTC}
    required: true
  answer 201: &id021
    application/json: *id020
GET /api/v1/workspaces/{workspace}/feature-sets/{name}:
  answer 200: *id021
DELETE /api/v1/workspaces/{workspace}/feature-sets/{name}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/feeds:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id022
          is: [object]
          .code: {is: [string]}
          .dataset: {is: [string]}
          .definition: {is: [object]}
          .statistics:
            is: [array]
            '[]':
              is: [object]
              .column: {is: [string]}
              .using: {is: [string]}
              .values:
                is: [array]
                '[]': {is: [string]}
          .runs:
            is: [array]
            '[]': &id024
              is: [object]
              .id: {is: [integer]}
              .feed: {is: [string]}
              .dataset: {is: [string]}
              .state: {is: [string], gives: [running, stored, unchanged, failed]}
              .sources:
                is: [array]
                '[]':
                  is: [object]
                  .code: {is: [string]}
                  .kind: {is: [string]}
                  .parts: {is: [integer]}
              .counts:
                is: [array]
                '[]':
                  is: [object]
                  .step: {is: [string]}
                  .rows: {is: [integer]}
              .version: {is: [integer, 'null']}
              .notes:
                is: [array]
                '[]': {is: [string]}
              .failure:
                is: ['null', object]
                .message: {is: [string]}
                .refused: {is: [boolean]}
              .url: {is: [string]}
              .created_by: {is: [string]}
              .created_at: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/feeds/{feed}:
  answer 200: &id023
    application/json: *id022
PUT /api/v1/workspaces/{workspace}/feeds/{feed}:
  body:
    application/json:
      takes: [object]
      .source: {takes: [string], most: 100, least: 1, required: true}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .na:
        takes: [array]
        most: 100
        '[]': {takes: [string]}
      .steps:
        takes: [array]
        most: 100
        '[]':
          takes: [object]
          .join:
            takes: ['null', object]
            .source: {takes: [string], most: 100, least: 1, required: true}
            .by:
              takes: [array]
              most: 2000
              least: 1
              '[]': {takes: [string], most: 300, least: 1}
              required: true
            .to:
              takes: [array]
              most: 2000
              '[]': {takes: [string], most: 300, least: 1}
            .keep: {takes: [string], default: all, choices: [all, first, last]}
            .unmatched: {takes: [string], default: drop, choices: [drop, keep]}
            .prefix: {takes: [string], default: '', most: 100}
          .deduplicate:
            takes: ['null', object]
            .by:
              takes: [array]
              most: 2000
              '[]': {takes: [string], most: 300, least: 1}
            .keep: {takes: [string], default: first, choices: [first, last]}
            .order: {takes: ['null', string], most: 300, least: 1}
          .fill:
            takes: ['null', object]
            .columns:
              takes: [array]
              most: 2000
              least: 1
              '[]': {takes: [string], most: 300, least: 1}
              required: true
            .using: {takes: ['null', string], choices: [mean, median, mode, previous]}
            .value: {takes: ['null', string], most: 1000}
            .by:
              takes: [array]
              most: 2000
              '[]': {takes: [string], most: 300, least: 1}
            .order: {takes: ['null', string], most: 300, least: 1}
          .normalise:
            takes: ['null', object]
            .columns:
              takes: [array]
              most: 2000
              least: 1
              '[]': {takes: [string], most: 300, least: 1}
              required: true
            .using: {takes: [string], default: z-score, choices: [z-score, min-max, lower-case]}
          .derive:
            takes: ['null', object]
            '{}': {takes: [string], most: 5000, least: 1}
          .filter: {takes: ['null', string], most: 5000, least: 1}
          .drop:
            takes: [array, 'null']
            most: 2000
            '[]': {takes: [string], most: 300, least: 1}
      .dataset: {takes: ['null', string], most: 100, least: 1}
      .holds: {takes: [string], default: table, choices: [table, files]}
      .target: {takes: ['null', string], most: 300, least: 1}
      .kind: {takes: ['null', string], most: 100, least: 1}
      .time: {takes: ['null', string], most: 300, least: 1}
      .group: {takes: ['null', string], most: 300, least: 1}
      .series: {takes: ['null', string], most: 300, least: 1}
      .sensitive:
        takes: [array]
        most: 2000
        '[]': {takes: [string], most: 300, least: 1}
      .cron: {takes: ['null', string], most: 200}
      .timezone: {takes: [string], default: UTC}
      .cpus: {takes: [number], default: 1, most: 1000.0, least: 0.1}
      .memory_mb: {takes: [integer, 'null'], most: 2147483647.0, least: 400.0}
    required: true
  answer 200: *id023
DELETE /api/v1/workspaces/{workspace}/feeds/{feed}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/feeds/{feed}/runs:
  answer 201: &id025
    application/json: *id024
GET /api/v1/workspaces/{workspace}/feeds/{feed}/runs/{run}:
  answer 200: *id025
POST /api/v1/workspaces/{workspace}/datasets/{name}/labels:
  body:
    application/json:
      takes: [object]
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .upload: {takes: [string], required: true}
      .format: {takes: ['null', string]}
      .target: {takes: ['null', string]}
    required: true
  answer 201:
    application/json:
      is: [object]
      .dataset: {is: [string]}
      .version:
        is: [object]
        .id: {is: [integer]}
        .number: {is: [integer]}
        .items: {is: [integer]}
        .labelled: {is: [integer]}
        .source: {is: [string]}
        .created_by: {is: [string]}
        .created_at: {is: [string]}
      .problems:
        is: [array]
        '[]':
          is: [object]
          .severity: {is: [string], gives: [error, warning, note]}
          .message: {is: [string]}
          .column: {is: ['null', string]}
GET /api/v1/workspaces/{workspace}/datasets/{name}/labels:
  query format: {takes: [string], required: true}
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  query labelled: {takes: [boolean], default: false}
  answer 200: {}
GET /api/v1/workspaces/{workspace}/datasets/{name}/items:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query label: {takes: ['null', string], most: 200}
  query item: {takes: ['null', string], most: 100}
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .item: {is: [string]}
          .split: {is: [string]}
          .cells:
            is: [object]
            '{}': {is: [string]}
          .answer: &id026
            is: [array, 'null']
            '[]':
              is: [object]
              .shape: {is: [string], gives: [class, number, text, box, polygon, point, mask, span, segment, track]}
              .label: {is: ['null', string]}
              .points:
                is: [array]
                '[]': {is: [integer, number]}
              .text: {is: ['null', string]}
              .control: {is: [string]}
          .origin: {is: ['null', string]}
          .confidence: {is: ['null', number]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/datasets/{name}/items/{item}/history:
  answer 200:
    application/json: &id043
      is: [array]
      '[]':
        is: [object]
        .item: {is: [string]}
        .assignment: {is: [integer]}
        .state: {is: [string], gives: [pool, due, voting, undecided, review, done, missing, known]}
        .gap: {is: ['null', string]}
        .answer: *id026
        .suggestion: *id026
        .confidence: {is: ['null', number]}
        .origin: {is: ['null', string]}
        .version: {is: [integer, 'null']}
        .assignment_name: {is: [string]}
        .handouts: &id033
          is: [array]
          '[]':
            is: [object]
            .id: {is: [integer]}
            .item: {is: [string]}
            .round: {is: [integer]}
            .person: {is: ['null', string]}
            .review: {is: [boolean]}
            .state: {is: [string], gives: [open, answered, skipped, flagged, lapsed]}
            .answer: *id026
            .verdict: {is: ['null', string]}
            .comment: {is: [string]}
            .reply: {is: ['null', string]}
            .counts: {is: [boolean]}
            .seconds: {is: [number]}
            .answered_at: {is: ['null', string]}
GET /api/v1/workspaces/{workspace}/datasets/{name}/media/{md5}/{file}:
  answer 200: {}
GET /api/v1/workspaces/{workspace}/catalogue:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query parent: {takes: ['null', string]}
  query level: {takes: ['null', string], choices: [industry, category, label]}
  answer 200:
    application/json:
      is: [object]
      .items: &id027
        is: [array]
        '[]': &id028
          is: [object]
          .code: {is: [string]}
          .level: {is: [string], gives: [industry, category, label]}
          .name: {is: [string]}
          .path:
            is: [array]
            '[]':
              is: [array]
              '[0]': {is: [string]}
              '[1]': {is: [string]}
          .aliases:
            is: [array]
            '[]': {is: [string]}
          .exclusive: {is: [boolean]}
          .system: {is: [boolean]}
          .retired: {is: [boolean]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/catalogue:
  body:
    application/json:
      takes: [object]
      .parent: {takes: ['null', string]}
      .names:
        takes: [array]
        most: 1000
        least: 1
        '[]': {takes: [string], most: 100, least: 1}
        required: true
      .exclusive: {takes: [boolean], default: true}
      .system: {takes: [boolean], default: false}
    required: true
  answer 201:
    application/json: *id027
GET /api/v1/workspaces/{workspace}/catalogue/{code}:
  answer 200: &id029
    application/json: *id028
PATCH /api/v1/workspaces/{workspace}/catalogue/{code}:
  body:
    application/json:
      takes: [object]
      .name: {takes: ['null', string], most: 100, least: 1}
      .aliases:
        takes: [array, 'null']
        most: 100
        '[]': {takes: [string], most: 100, least: 1}
      .exclusive: {takes: [boolean, 'null']}
      .retired: {takes: [boolean, 'null']}
    required: true
  answer 200: *id029
GET /api/v1/workspaces/{workspace}/projects:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .code: {is: [string]}
          .name: {is: [string]}
          .business: {is: [string]}
          .description: {is: [string]}
          .assignments: {is: [integer]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/projects:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .business: {takes: [string], default: '', most: 100}
      .description: {takes: [string], default: '', most: 2000}
    required: true
  answer 201:
    application/json:
      is: [object]
      .code: {is: [string]}
      .name: {is: [string]}
      .business: {is: [string]}
      .description: {is: [string]}
      .assignments: {is: [integer]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
GET /api/v1/workspaces/{workspace}/projects/{name}:
  answer 200:
    application/json:
      is: [object]
      .code: {is: [string]}
      .name: {is: [string]}
      .business: {is: [string]}
      .description: {is: [string]}
      .assignments: {is: [integer]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
PUT /api/v1/workspaces/{workspace}/projects/{name}:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .business: {takes: [string], default: '', most: 100}
      .description: {takes: [string], default: '', most: 2000}
    required: true
  answer 200:
    application/json:
      is: [object]
      .code: {is: [string]}
      .name: {is: [string]}
      .business: {is: [string]}
      .description: {is: [string]}
      .assignments: {is: [integer]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
DELETE /api/v1/workspaces/{workspace}/projects/{name}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/assignments:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query project: {takes: ['null', string]}
  query state: {takes: ['null', string], choices: [pending, running, finished]}
  answer 200:
    application/json:
      is: [object]
      .items: *id030
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/assignments:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .tool: {takes: ['null', string], choices: [row-classes, row-number, text-classes, text-spans, image-classes, image-boxes, image-polygons, image-masks, image-points, image-transcription, image-text-boxes, audio-classes, audio-segments, audio-transcription, video-classes, video-tracks]}
      .config: {takes: ['null', string], most: 200000}
      .column: {takes: ['null', string]}
      .instructions: {takes: [string], default: '', most: 20000}
      .language: {takes: [string], default: en, choices: [en, zh-Hans]}
      .scope: {takes: [string], default: unlabelled, choices: [unlabelled, all, suspect]}
      .annotators:
        takes: [array]
        most: 500
        '[]': {takes: [string]}
      .copies: {takes: [integer], default: 1, most: 50.0, least: 0.0}
      .max_copies: {takes: [integer, 'null'], most: 50.0, least: 1.0}
      .rule: {takes: [string], default: dawid-skene, choices: [majority, dawid-skene]}
      .known_share: {takes: [number], default: 0, most: 0.5, least: 0.0}
      .reviews:
        takes: [array]
        most: 5
        '[]':
          takes: [object]
          .reviewers:
            takes: [array]
            most: 500
            least: 1
            '[]': {takes: [string]}
            required: true
          .sampling_rate: {takes: [number], default: 0.2, most: 1.0, least: 0.0}
          .pass_rate: {takes: [number], default: 0.9, most: 1.0, least: 0.0}
      .picking:
        takes: ['null', object]
        .batch: {takes: [integer], default: 100, most: 200000.0, least: 1.0}
        .budget: {takes: [integer, 'null'], least: 1.0}
        .target_accuracy: {takes: ['null', number], most: 1.0, least: 0.0}
        .accept_above: {takes: ['null', number], most: 1.0, least: 0.5}
        .seconds: {takes: [number], default: 120, most: 86400.0, least: 1.0}
      .prelabel: {takes: [boolean], default: true}
      .rules:
        takes: [array]
        most: 200
        '[]':
          takes: [object]
          .column: {takes: [string], required: true}
          .test: {takes: [string], choices: [contains, matches, equals, above, below], required: true}
          .value: {takes: [string], most: 1000, least: 1, required: true}
          .label: {takes: [string], most: 100, least: 1, required: true}
      .starts_at: {takes: ['null', string]}
      .ends_at: {takes: ['null', string]}
      .remind_at: {takes: ['null', string]}
      .project: {takes: [string], required: true}
      .dataset: {takes: [string], required: true}
      .category: {takes: ['null', string]}
      .labels:
        takes: [array]
        most: 1000
        '[]': {takes: [string], most: 100, least: 1}
      .start: {takes: [boolean], default: true}
    required: true
  answer 201: &id031
    application/json:
      is: [object]
      .id: {is: [integer]}
      .name: {is: [string]}
      .project: {is: [string]}
      .project_name: {is: [string]}
      .dataset: {is: [string]}
      .state: {is: [string], gives: [pending, running, finished]}
      .url: {is: [string]}
      .items: {is: [integer]}
      .items_done: {is: [integer]}
      .counts:
        is: [object]
        '{}': {is: [integer]}
      .answers: {is: [integer]}
      .copies: {is: [integer]}
      .ends_at: {is: ['null', string]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .plan:
        is: [object]
        .name: {is: [string]}
        .tool: {is: ['null', string], gives: [row-classes, row-number, text-classes, text-spans, image-classes, image-boxes, image-polygons, image-masks, image-points, image-transcription, image-text-boxes, audio-classes, audio-segments, audio-transcription, video-classes, video-tracks]}
        .config: {is: ['null', string]}
        .column: {is: ['null', string]}
        .instructions: {is: [string]}
        .language: {is: [string], gives: [en, zh-Hans]}
        .scope: {is: [string], gives: [unlabelled, all, suspect]}
        .annotators:
          is: [array]
          '[]': {is: [string]}
        .copies: {is: [integer]}
        .max_copies: {is: [integer, 'null']}
        .rule: {is: [string], gives: [majority, dawid-skene]}
        .known_share: {is: [number]}
        .reviews:
          is: [array]
          '[]':
            is: [object]
            .reviewers:
              is: [array]
              '[]': {is: [string]}
            .sampling_rate: {is: [number]}
            .pass_rate: {is: [number]}
        .picking:
          is: ['null', object]
          .batch: {is: [integer]}
          .budget: {is: [integer, 'null']}
          .target_accuracy: {is: ['null', number]}
          .accept_above: {is: ['null', number]}
          .seconds: {is: [number]}
        .prelabel: {is: [boolean]}
        .rules:
          is: [array]
          '[]':
            is: [object]
            .column: {is: [string]}
            .test: {is: [string], gives: [contains, matches, equals, above, below]}
            .value: {is: [string]}
            .label: {is: [string]}
        .starts_at: {is: ['null', string]}
        .ends_at: {is: ['null', string]}
        .remind_at: {is: ['null', string]}
      .category: {is: ['null', string]}
      .labels:
        is: [object]
        '{}': {is: [string]}
      .failure: {is: ['null', string]}
      .airflow_url: {is: ['null', string]}
      .alpha: {is: ['null', number]}
      .gaps:
        is: [object]
        '{}': {is: [integer]}
      .rounds:
        is: [array]
        '[]':
          is: [object]
          .number: {is: [integer]}
          .level: {is: [integer, 'null']}
          .created_at: {is: [string]}
          .closed_at: {is: ['null', string]}
          .total: {is: [integer]}
          .answered: {is: [integer]}
          .batches:
            is: [object]
            '{}':
              is: [object]
              .items: {is: [integer]}
              .sampled: {is: [integer]}
              .accepted: {is: [integer]}
              .passed: {is: [boolean]}
          .version: {is: [integer, 'null']}
      .selections:
        is: [array]
        '[]':
          is: [object]
          .trained_on: {is: [integer]}
          .accuracy: {is: ['null', number]}
          .test_items: {is: [integer]}
          .picked: {is: [integer]}
          .accepted: {is: [integer]}
          .stop: {is: ['null', string]}
      .people:
        is: [array]
        '[]':
          is: [object]
          .person: {is: [string]}
          .waiting: {is: [integer]}
          .done: {is: [integer]}
          .skipped: {is: [integer]}
          .reviewed: {is: [integer]}
          .checked: {is: [integer]}
          .accuracy: {is: ['null', number]}
          .agreement: {is: ['null', number]}
          .seconds_each: {is: ['null', number]}
POST /api/v1/workspaces/{workspace}/models/{name}/alarms:
  body:
    application/json:
      takes: [object]
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .items: {takes: [integer], default: 100, most: 200000.0, least: 1.0}
      .annotators:
        takes: [array]
        most: 500
        '[]': {takes: [string]}
      .copies: {takes: [integer], default: 1, most: 50.0, least: 1.0}
    required: true
  answer 201: *id031
GET /api/v1/workspaces/{workspace}/assignments/{assignment}: &id032
  answer 200: *id031
PATCH /api/v1/workspaces/{workspace}/assignments/{assignment}:
  body:
    application/json:
      takes: [object]
      .name: {takes: ['null', string], most: 100, least: 1}
      .instructions: {takes: ['null', string], most: 20000}
      .annotators:
        takes: [array, 'null']
        most: 500
        '[]': {takes: [string]}
      .reviews:
        takes: [array, 'null']
        most: 5
        '[]':
          takes: [object]
          .reviewers:
            takes: [array]
            most: 500
            least: 1
            '[]': {takes: [string]}
            required: true
          .sampling_rate: {takes: [number], default: 0.2, most: 1.0, least: 0.0}
          .pass_rate: {takes: [number], default: 0.9, most: 1.0, least: 0.0}
      .ends_at: {takes: ['null', string]}
      .remind_at: {takes: ['null', string]}
    required: true
  answer 200: *id031
DELETE /api/v1/workspaces/{workspace}/assignments/{assignment}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/assignments/{assignment}/start: *id032
POST /api/v1/workspaces/{workspace}/assignments/{assignment}/close-round: *id032
POST /api/v1/workspaces/{workspace}/assignments/{assignment}/finish: *id032
POST /api/v1/workspaces/{workspace}/assignments/{assignment}/reassign:
  body:
    application/json:
      takes: [object]
      .person: {takes: [string], required: true}
      .to:
        takes: [array]
        most: 500
        '[]': {takes: [string]}
      .count: {takes: [integer, 'null'], least: 1.0}
    required: true
  answer 200:
    application/json:
      is: [object]
      .items: {is: [integer]}
POST /api/v1/workspaces/{workspace}/assignments/{assignment}/take:
  answer 200:
    application/json:
      is: [object]
      .items: {is: [integer]}
GET /api/v1/workspaces/{workspace}/assignments/{assignment}/items:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query label: {takes: ['null', string]}
  query state: {takes: ['null', string], choices: [pool, due, voting, undecided, review, done, missing, known]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .item: {is: [string]}
          .assignment: {is: [integer]}
          .state: {is: [string], gives: [pool, due, voting, undecided, review, done, missing, known]}
          .gap: {is: ['null', string]}
          .answer: *id026
          .suggestion: *id026
          .confidence: {is: ['null', number]}
          .origin: {is: ['null', string]}
          .version: {is: [integer, 'null']}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/assignments/{assignment}/items:
  body:
    application/json:
      takes: [object]
      .items:
        takes: [array]
        most: 200000
        '[]': {takes: [string]}
      .label: {takes: ['null', string]}
    required: true
  answer 200:
    application/json:
      is: [object]
      .items: {is: [integer]}
GET /api/v1/workspaces/{workspace}/assignments/{assignment}/questions:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items: *id033
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
PUT /api/v1/workspaces/{workspace}/assignments/{assignment}/questions/{question}:
  body:
    application/json:
      takes: [object]
      .reply: {takes: [string], most: 2000, least: 1, required: true}
    required: true
  answer 204: {}
GET /api/v1/workspaces/{workspace}/timesheet:
  query project: {takes: ['null', string]}
  query assignment: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200: {}
GET /api/v1/workspaces/{workspace}/my-work:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items: *id034
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/notices:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .assignment: {is: [string]}
          .message: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/lineage/requests/{request_id}:
  answer 200:
    application/json:
      is: [object]
      .request_id: {is: [string]}
      .at: {is: [string]}
      .rows: {is: [integer]}
      .model: {is: [string]}
      .version: {is: [integer]}
      .lineage:
        is: ['null', object]
        .training: *id035
        .code:
          is: ['null', object]
          .noria: {is: [string]}
          .commit: {is: ['null', string]}
          .source: {is: [string]}
          .libraries:
            is: [object]
            '{}': {is: [string]}
        .seed: {is: [integer, 'null']}
        .train_rows: {is: [integer, 'null']}
        .members:
          is: [array]
          '[]':
            is: [object]
            .algorithm: {is: [string]}
            .weight: {is: [number]}
            .trial: {is: [integer]}
            .region: {is: ['null', string]}
        .trials: &id039
          is: [array]
          '[]':
            is: [object]
            .number: {is: [integer]}
            .algorithm: {is: [string]}
            .params:
              is: [object]
              '{}': {is: [boolean, integer, number, string]}
            .score: {is: ['null', number]}
            .state: {is: [string], gives: [complete, pruned, failed]}
            .seconds: {is: [number]}
            .shard: {is: [integer]}
        .data: &id040
          is: ['null', object]
          .dataset: {is: [string]}
          .version: {is: [integer]}
          .digest: {is: [string]}
          .revision: {is: [string]}
          .steps: &id036
            is: [array]
            '[]':
              is: [object]
              .version: {is: [integer]}
              .source: {is: [string]}
              .rows: {is: [integer]}
              .created_by: {is: [string]}
              .created_at: {is: [string]}
              .feed: {is: ['null', string]}
              .sources:
                is: [array]
                '[]':
                  is: [object]
                  .code: {is: [string]}
                  .kind: {is: [string]}
                  .parts: {is: [integer]}
        .feature_sets: &id041
          is: [object]
          '{}':
            is: [object]
            .dataset: {is: [string]}
            .version: {is: [integer]}
            .digest: {is: [string]}
            .revision: {is: [string]}
            .steps: *id036
        .reproduction: &id042
          is: ['null', object]
          .job: &id044
            is: [object]
            .id: {is: [integer]}
            .state: {is: [string], gives: [waiting, running, suspended, succeeded, failed, cancelled]}
            .reason: {is: [string]}
            .place: {is: [integer, 'null']}
            .slot: &id047
              is: ['null', object]
              .node: {is: [string]}
              .cpus: {is: [number]}
              .memory_mb: {is: [integer]}
              .disk_mb: {is: [integer]}
              .gpus:
                is: [array]
                '[]':
                  is: [object]
                  .number: {is: [integer]}
                  .vendor: {is: [string]}
                  .model: {is: [string]}
                  .fraction: {is: [number]}
                  .memory_mb: {is: [integer]}
            .refused: {is: [boolean]}
          .result: &id045
            is: ['null', object]
            .replayed: {is: [boolean]}
            .same_items: {is: [boolean]}
            .original:
              is: [object]
              .metric: {is: [string]}
              .values:
                is: [object]
                '{}': {is: [number]}
              .rows: {is: [integer]}
              .positive: {is: ['null', string]}
              .top: {is: ['null', number]}
            .rebuilt:
              is: [object]
              .metric: {is: [string]}
              .values:
                is: [object]
                '{}': {is: [number]}
              .rows: {is: [integer]}
              .positive: {is: ['null', string]}
              .top: {is: ['null', number]}
            .agreement:
              is: ['null', object]
              .answers: {is: [integer]}
              .identical: {is: [integer]}
              .same_label: {is: [integer, 'null']}
              .mean_difference: {is: ['null', number]}
              .largest_difference: {is: ['null', number]}
            .code_changes:
              is: [object]
              '{}':
                is: [array]
                '[0]': {is: ['null', string]}
                '[1]': {is: ['null', string]}
        .derived: *id037
GET /api/v1/workspaces/{workspace}/lineage/datasets/{name}:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200: &id038
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .model: {is: [string]}
          .version: {is: [integer]}
          .serving: {is: ['null', string], gives: [live, canary, shadow]}
          .dataset: {is: [string]}
          .dataset_version: {is: [integer]}
          .feature_set: {is: ['null', string]}
          .voted_items: {is: [integer, 'null']}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/lineage/annotators/{person}:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200: *id038
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/lineage:
  answer 200:
    application/json:
      is: [object]
      .training: *id035
      .code:
        is: ['null', object]
        .noria: {is: [string]}
        .commit: {is: ['null', string]}
        .source: {is: [string]}
        .libraries:
          is: [object]
          '{}': {is: [string]}
      .seed: {is: [integer, 'null']}
      .train_rows: {is: [integer, 'null']}
      .members:
        is: [array]
        '[]':
          is: [object]
          .algorithm: {is: [string]}
          .weight: {is: [number]}
          .trial: {is: [integer]}
          .region: {is: ['null', string]}
      .trials: *id039
      .data: *id040
      .feature_sets: *id041
      .reproduction: *id042
      .derived: *id037
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/lineage/labels:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .item: {is: [string]}
          .label: {is: ['null', string]}
          .origin: {is: [string]}
          .confidence: {is: ['null', number]}
          .request: {is: ['null', string]}
          .assignments: *id043
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/reproduction:
  answer 202: &id046
    application/json:
      is: [object]
      .job: *id044
      .result: *id045
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/reproduction:
  answer 200: *id046
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/reproduction/model:
  answer 200: {}
GET /api/v1/workspaces/{workspace}/trainings:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query scene: {takes: ['null', string]}
  query state: {takes: ['null', string], choices: [pending, training, trained, failed]}
  answer 200: &id058
    application/json:
      is: [object]
      .items: *id037
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/trainings:
  query start: {takes: [boolean], default: true}
  body:
    application/json:
      takes: [object]
      .metric: {takes: ['null', string], most: 200, least: 1}
      .positive: {takes: ['null', string], most: 200, least: 1}
      .top: {takes: ['null', number], most: 1000000000.0, least: 5.0e-324}
      .class_weights:
        takes: ['null', object, string]
        '{}': {takes: [number], most: 1000000.0, least: 5.0e-324}
      .threshold: {takes: ['null', number], most: 0.9999999999999999, least: 5.0e-324}
      .latency_ms: {takes: ['null', number], most: 60000.0, least: 5.0e-324}
      .algorithms:
        takes: [array]
        '[]': {takes: [string], most: 200, least: 1}
      .region: {takes: ['null', string], most: 200, least: 1}
      .coverage: {takes: [number], default: 0.8, most: 0.9999999999999999, least: 0.5}
      .horizon: {takes: [integer, 'null'], most: 10000.0, least: 1.0}
      .known:
        takes: [array]
        '[]': {takes: [string], most: 200, least: 1}
      .timezone: {takes: ['null', string], most: 200, least: 1}
      .alarm_rate: {takes: ['null', number], most: 0.5, least: 5.0e-324}
      .clusters: {takes: [integer, 'null'], most: 100.0, least: 2.0}
      .user: {takes: ['null', string], most: 200, least: 1}
      .item: {takes: ['null', string], most: 200, least: 1}
      .rating: {takes: ['null', string], most: 200, least: 1}
      .topic: {takes: ['null', string], most: 200, least: 1}
      .target: {takes: ['null', string]}
      .kind: {takes: ['null', string]}
      .drop:
        takes: [array]
        '[]': {takes: [string]}
      .time: {takes: ['null', string]}
      .group: {takes: ['null', string]}
      .series: {takes: ['null', string]}
      .test_upload: {takes: ['null', string]}
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .publish: {takes: [boolean], default: true}
      .rollout: {takes: [boolean], default: false}
      .cpus: {takes: [integer, 'null'], most: 100000.0, least: 1.0}
      .gpus: {takes: ['null', number], most: 64.0, least: 0.0}
      .gpu_model: {takes: ['null', string], most: 100}
      .memory_mb: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cluster: {takes: ['null', string], most: 100}
      .priority: {takes: ['null', string], choices: [low, normal, high]}
      .file: {takes: ['null', string]}
      .test_file: {takes: ['null', string]}
      .dataset: {takes: ['null', string]}
      .name: {takes: ['null', string], most: 100}
      .budget: {takes: [number], default: 60, most: 604800.0, least: 1.0}
      .sensitive:
        takes: [array]
        '[]': {takes: [string]}
      .features:
        takes: [array]
        most: 20
        '[]': {takes: [string], most: 200, least: 1}
      .label: {takes: [boolean], default: false}
      .votes: {takes: [integer], default: 3, most: 50.0, least: 1.0}
      .classes:
        takes: [array]
        '[]': {takes: [string]}
      .shards: {takes: [integer, 'null'], most: 64.0, least: 1.0}
      .upload: {takes: ['null', string]}
      .dataset_version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .search_from: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
    required: true
  answer 201: &id050
    application/json:
      is: [object]
      .id: {is: [integer]}
      .dag_run_id: {is: [string]}
      .made: {is: [string], gives: [trained, imported, optimised, installed]}
      .source:
        is: ['null', object]
        .model: {is: ['null', string]}
        .version: {is: [integer, 'null']}
        .training: {is: [integer, 'null']}
        .file: {is: ['null', string]}
        .sha256: {is: ['null', string]}
        .format: {is: ['null', string]}
        .runs_code: {is: [boolean]}
      .state: {is: [string], gives: [pending, training, trained, failed]}
      .moves:
        is: [array]
        '[]': {is: [string], gives: [start, stop, train-again, delete, publish, verify, close, roll-back]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .ended_at: {is: ['null', string]}
      .scene: {is: ['null', string]}
      .scene_name: {is: ['null', string]}
      .model: {is: ['null', string]}
      .data:
        is: ['null', object]
        .dataset: {is: [string]}
        .version: {is: [integer]}
        .rows: {is: [integer]}
        .labelled: {is: [integer]}
      .searched: {is: ['null', number]}
      .version: {is: [integer, 'null']}
      .live: {is: [boolean]}
      .scores:
        is: ['null', object]
        .metric: {is: [string]}
        .values:
          is: [object]
          '{}': {is: [number]}
        .rows: {is: [integer]}
        .positive: {is: ['null', string]}
        .top: {is: ['null', number]}
      .verdict:
        is: ['null', object]
        .promoted: {is: [boolean]}
        .rival: {is: [integer, 'null']}
        .metric: {is: ['null', string]}
        .loss: {is: ['null', number]}
        .rival_loss: {is: ['null', number]}
        .reason: {is: [string]}
        .held: {is: [boolean]}
      .failure:
        is: ['null', object]
        .message: {is: [string]}
        .refused: {is: [boolean]}
      .url: {is: ['null', string]}
      .steps:
        is: [object]
        '{}': {is: ['null', string]}
      .options:
        is: [object]
        .metric: {is: ['null', string]}
        .positive: {is: ['null', string]}
        .top: {is: ['null', number]}
        .class_weights:
          is: ['null', object, string]
          gives: [balanced]
          '{}': {is: [number]}
        .threshold: {is: ['null', number]}
        .latency_ms: {is: ['null', number]}
        .algorithms:
          is: [array]
          '[]': {is: [string]}
        .region: {is: ['null', string]}
        .coverage: {is: [number]}
        .horizon: {is: [integer, 'null']}
        .known:
          is: [array]
          '[]': {is: [string]}
        .timezone: {is: ['null', string]}
        .alarm_rate: {is: ['null', number]}
        .clusters: {is: [integer, 'null']}
        .user: {is: ['null', string]}
        .item: {is: ['null', string]}
        .rating: {is: ['null', string]}
        .topic: {is: ['null', string]}
      .notes:
        is: [array]
        '[]':
          is: [object]
          .severity: {is: [string], gives: [error, warning, note]}
          .message: {is: [string]}
          .column: {is: ['null', string]}
      .assignment:
        is: ['null', object]
        .id: {is: [integer]}
        .name: {is: [string]}
        .project: {is: [string]}
        .project_name: {is: [string]}
        .dataset: {is: [string]}
        .state: {is: [string], gives: [pending, running, finished]}
        .url: {is: [string]}
        .items: {is: [integer]}
        .items_done: {is: [integer]}
        .counts:
          is: [object]
          '{}': {is: [integer]}
        .answers: {is: [integer]}
        .copies: {is: [integer]}
        .ends_at: {is: ['null', string]}
        .created_by: {is: [string]}
        .created_at: {is: [string]}
      .job: &id091
        is: ['null', object]
        .id: {is: [integer]}
        .state: {is: [string], gives: [waiting, running, suspended, succeeded, failed, cancelled]}
        .reason: {is: [string]}
        .place: {is: [integer, 'null']}
        .slot: *id047
        .refused: {is: [boolean]}
      .progress:
        is: ['null', object]
        .elapsed_s: {is: [number]}
        .budget_s: {is: [number]}
        .metric: {is: [string]}
        .trials: *id039
        .best: {is: ['null', number]}
      .migration:
        is: ['null', object]
        .elapsed_s: {is: [number]}
        .budget_s: {is: [number]}
        .doing: {is: [string]}
        .candidates: &id049
          is: [array]
          '[]':
            is: [object]
            .methods:
              is: [array]
              '[]': {is: [string]}
            .name: {is: [string]}
            .provider: {is: ['null', string]}
            .outcome: {is: [string], gives: [chosen, holds, misses, failed, skipped]}
            .reason: {is: ['null', string]}
            .scores:
              is: ['null', object]
              .metric: {is: [string]}
              .values:
                is: [object]
                '{}': {is: [number]}
              .rows: {is: [integer]}
              .positive: {is: ['null', string]}
              .top: {is: ['null', number]}
            .lost: {is: ['null', number]}
            .doubt: {is: [number]}
            .agreement: {is: ['null', number]}
            .latency_ms: {is: ['null', number]}
            .size_bytes: {is: [integer, 'null']}
            .seconds: {is: [number]}
      .result: &id059
        is: ['null', object]
        .kind: {is: [string]}
        .validation_loss: {is: [number]}
        .test:
          is: [object]
          .metric: {is: [string]}
          .values:
            is: [object]
            '{}': {is: [number]}
          .rows: {is: [integer]}
          .positive: {is: ['null', string]}
          .top: {is: ['null', number]}
        .baseline:
          is: [object]
          .metric: {is: [string]}
          .values:
            is: [object]
            '{}': {is: [number]}
          .rows: {is: [integer]}
          .positive: {is: ['null', string]}
          .top: {is: ['null', number]}
        .pretrained:
          is: ['null', object]
          .metric: {is: [string]}
          .values:
            is: [object]
            '{}': {is: [number]}
          .rows: {is: [integer]}
          .positive: {is: ['null', string]}
          .top: {is: ['null', number]}
        .members:
          is: [array]
          '[]':
            is: [object]
            .algorithm: {is: [string]}
            .weight: {is: [number]}
            .trial: {is: [integer]}
        .trials: *id039
        .train_rows: {is: [integer]}
        .test_rows: {is: [integer]}
        .unlabelled_rows: {is: [integer]}
        .seconds: {is: [number]}
        .warnings:
          is: [array]
          '[]': {is: [string]}
      .report: &id060
        is: ['null', object]
        .kind: {is: [string]}
        .name: {is: [string]}
        .methods:
          is: [array]
          '[]': {is: [string]}
        .options: &id061
          is: ['null', object]
          .methods:
            is: [array]
            '[]': {is: [string]}
          .max_loss: {is: ['null', number]}
          .max_latency_ms: {is: ['null', number]}
          .max_size_mb: {is: ['null', number]}
          .provider: {is: ['null', string]}
          .metric: {is: ['null', string]}
          .prefer: {is: ['null', string], gives: [speed, size, accuracy]}
        .imported: &id062
          is: ['null', object]
          .format: {is: [string]}
          .runs_code: {is: [boolean]}
          .framework: {is: [string]}
          .kind: {is: [string]}
          .served_as: {is: [string], gives: [onnx, native, guest]}
          .source_bytes: {is: [integer]}
          .source:
            is: ['null', object]
            .answers:
              is: [array]
              '[]': {is: [object]}
            .latency_ms: {is: ['null', number]}
            .rows_per_s: {is: ['null', number]}
            .memory_mb: {is: ['null', number]}
            .parameters: {is: [integer, 'null']}
          .proof:
            is: ['null', object]
            .rows: {is: [integer]}
            .made_up: {is: [boolean]}
            .agreeing: {is: [integer]}
            .largest_difference: {is: [number]}
          .warnings:
            is: [array]
            '[]': {is: [string]}
        .cut:
          is: [array]
          '[]': {is: [string]}
        .rows: {is: [integer]}
        .made_up: {is: [boolean]}
        .agreement: {is: ['null', number]}
        .largest_difference: {is: ['null', number]}
        .metric: {is: ['null', string]}
        .lost: {is: ['null', number]}
        .misses:
          is: [array]
          '[]': {is: [string]}
        .source: &id048
          is: [object]
          .runs_on: {is: [string]}
          .scores:
            is: ['null', object]
            .metric: {is: [string]}
            .values:
              is: [object]
              '{}': {is: [number]}
            .rows: {is: [integer]}
            .positive: {is: ['null', string]}
            .top: {is: ['null', number]}
          .latency_ms: {is: ['null', number]}
          .rows_per_s: {is: ['null', number]}
          .throughput_per_ms: {is: ['null', number]}
          .memory_mb: {is: ['null', number]}
          .size_bytes: {is: [integer]}
          .parameters: {is: [integer, 'null']}
          .joules_per_row: {is: ['null', number]}
        .result: *id048
        .ratios:
          is: [object]
          .latency: {is: ['null', number]}
          .throughput: {is: ['null', number]}
          .memory: {is: ['null', number]}
          .size: {is: ['null', number]}
          .parameters: {is: ['null', number]}
          .energy: {is: ['null', number]}
        .machine:
          is: [object]
          .processor: {is: [string]}
          .threads: {is: [integer]}
          .cards:
            is: [array]
            '[]': {is: [string]}
          .meters:
            is: [array]
            '[]': {is: [string]}
        .candidates: *id049
        .seconds: {is: [number]}
        .warnings:
          is: [array]
          '[]': {is: [string]}
      .listing:
        is: ['null', object]
        .model: {is: [string]}
        .code: {is: [string]}
        .workspace: {is: [string]}
        .own: {is: [boolean]}
        .name: {is: [string]}
        .kind: {is: [string]}
        .summary: {is: [string]}
        .notes: {is: [string]}
        .category: {is: [string], gives: [language, ocr, image, face, speech, video, tables, knowledge, recommendation]}
        .subcategory: {is: [string]}
        .visibility: {is: [string], gives: [private, shared, public]}
        .shared_with:
          is: [array]
          '[]': {is: [string]}
        .terms:
          is: [object]
          .approval: {is: [boolean]}
          .limits:
            is: [object]
            .per_minute: {is: [integer, 'null']}
            .quota: {is: [integer, 'null']}
            .period: {is: [string], gives: [day, month, ever]}
        .state: {is: [string], gives: [unpublished, published]}
        .type: {is: [string], gives: [api, sdk]}
        .version: {is: [integer]}
        .versions:
          is: [array]
          '[]': {is: [integer]}
        .previous_version: {is: [integer, 'null']}
        .endpoint: {is: [string]}
        .published_at: {is: [string]}
        .week_calls: {is: [integer]}
        .rating: {is: ['null', number]}
        .ratings: {is: [integer]}
        .verification:
          is: ['null', object]
          .passed: {is: [boolean]}
          .version: {is: [integer]}
          .at: {is: [string]}
          .milliseconds: {is: [number]}
          .request: {is: ['null', object]}
          .answer: {is: ['null', object]}
          .problem: {is: ['null', string]}
        .moves:
          is: [array]
          '[]': {is: [string], gives: [start, stop, train-again, delete, publish, verify, close, roll-back]}
GET /api/v1/workspaces/{workspace}/trainings/{training}: &id051
  answer 200: *id050
DELETE /api/v1/workspaces/{workspace}/trainings/{training}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/trainings/{training}/start: *id051
POST /api/v1/workspaces/{workspace}/trainings/{training}/stop: *id051
POST /api/v1/workspaces/{workspace}/trainings/{training}/train-again:
  body:
    application/json:
      takes: [object]
      .dataset: {takes: ['null', string]}
      .budget: {takes: ['null', number], most: 604800.0, least: 1.0}
    required: true
  answer 201: *id050
POST /api/v1/workspaces/{workspace}/trainings/{training}/close-labelling: *id051
GET /api/v1/workspaces/{workspace}/jobs:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query state: {takes: ['null', string], choices: [waiting, running, suspended, succeeded, failed, cancelled]}
  answer 200:
    application/json:
      is: [object]
      .items: *id004
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/jobs:
  body: &id052
    application/json:
      takes: [object]
      .cpus: {takes: ['null', number], most: 100000.0, least: 0.1}
      .memory: {takes: ['null', string]}
      .disk: {takes: ['null', string]}
      .gpus: {takes: [number], default: 0, most: 64.0, least: 0.0}
      .gpu_memory: {takes: ['null', string]}
      .gpu_model: {takes: [string], default: '', most: 100}
      .level: {takes: [integer], default: 0, most: 100.0, least: 0.0}
      .cluster: {takes: [string], default: training, most: 100}
      .priority: {takes: [string], default: normal, choices: [low, normal, high, urgent]}
      .shards: {takes: [integer], default: 1, most: 1000.0, least: 1.0}
      .together: {takes: [boolean], default: false}
      .fewest_shards: {takes: [integer, 'null'], least: 1.0}
      .wait: {takes: [boolean], default: true}
      .time_limit: {takes: ['null', number], most: 1000000000.0, least: 5.0e-324}
      .command:
        takes: [array]
        most: 1000
        least: 1
        '[]': {takes: [string], most: 10000}
        required: true
      .name: {takes: ['null', string], most: 100, least: 1}
      .upload: {takes: ['null', string]}
      .datasets:
        takes: [array]
        most: 20
        '[]': {takes: [string], most: 100, least: 1}
      .env: {takes: [object]}
      .image: {takes: ['null', string], most: 300}
      .environment: {takes: ['null', string], most: 100, least: 1}
    required: true
  answer 201: &id053
    application/json:
      is: [object]
      .id: {is: [integer]}
      .workspace: {is: [string]}
      .name: {is: [string]}
      .state: {is: [string], gives: [waiting, running, suspended, succeeded, failed, cancelled]}
      .reason: {is: [string]}
      .place: {is: [integer, 'null']}
      .cluster: {is: [string]}
      .priority: {is: [string], gives: [low, normal, high, urgent]}
      .needs:
        is: [object]
        .cpus: {is: [number]}
        .memory_mb: {is: [integer]}
        .disk_mb: {is: [integer]}
        .gpus: {is: [number]}
        .gpu_memory_mb: {is: [integer]}
        .gpu_model: {is: [string]}
        .level: {is: [integer]}
      .teamwork: {is: [string], gives: [apart, together, helping]}
      .shard_count: {is: [integer]}
      .running_shards: {is: [integer]}
      .nodes:
        is: [array]
        '[]': {is: [string]}
      .done: {is: ['null', number]}
      .metrics:
        is: [object]
        '{}': {is: ['null', number]}
      .finish_at: {is: ['null', string]}
      .alerts:
        is: [array]
        '[]': {is: [string], gives: [long-wait, long-run, stalled, slow]}
      .moves:
        is: [array]
        '[]': {is: [string]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .started_at: {is: ['null', string]}
      .ended_at: {is: ['null', string]}
      .command:
        is: [array]
        '[]': {is: [string]}
      .built_in: {is: [boolean]}
      .image: {is: ['null', string]}
      .environment: {is: ['null', string]}
      .datasets:
        is: [array]
        '[]': {is: [string]}
      .gpu_hours: {is: [number]}
      .shards:
        is: [array]
        '[]':
          is: [object]
          .number: {is: [integer]}
          .state: {is: [string], gives: [waiting, running, suspended, succeeded, failed, cancelled]}
          .reason: {is: [string]}
          .place: {is: [integer, 'null']}
          .slot: *id047
          .stopping: {is: [boolean]}
          .waited_s: {is: [number]}
          .ran_s: {is: [number]}
          .progress:
            is: ['null', object]
            .step: {is: [number]}
            .total: {is: ['null', number]}
            .metrics:
              is: [object]
              '{}': {is: ['null', number]}
          .finish_at: {is: ['null', string]}
          .usage:
            is: ['null', object]
            .cpus: {is: [number]}
            .memory_mb: {is: [integer]}
            .gpu_memory_mb: {is: [integer]}
            .peak_memory_mb: {is: [integer]}
          .alert: {is: ['null', string], gives: [long-wait, long-run, stalled, slow]}
      .runs:
        is: [array]
        '[]':
          is: [object]
          .shard: {is: [integer]}
          .node: {is: [string]}
          .started_at: {is: [string]}
          .ended_at: {is: ['null', string]}
          .outcome: {is: ['null', string], gives: [succeeded, failed, refused, yielded, lost, broken]}
          .reason: {is: [string]}
      .models:
        is: [array, 'null']
        '[]':
          is: [object]
          .name: {is: [string]}
          .version: {is: [integer, 'null']}
          .url: {is: ['null', string]}
          .problem: {is: ['null', string]}
POST /api/v1/workspaces/{workspace}/job-checks:
  body: *id052
  answer 204: {}
GET /api/v1/workspaces/{workspace}/jobs/{number}: &id054
  answer 200: *id053
PATCH /api/v1/workspaces/{workspace}/jobs/{number}:
  body:
    application/json:
      takes: [object]
      .priority: {takes: [string], choices: [low, normal, high, urgent], required: true}
    required: true
  answer 200: *id053
DELETE /api/v1/workspaces/{workspace}/jobs/{number}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/jobs/{number}/log:
  query shard: {takes: [integer], default: 0, most: 999.9999999999999, least: 0}
  query offset: {takes: [integer], default: 0, most: 1099511627776, least: -1099511627776}
  answer 200:
    application/json:
      is: [object]
      .text: {is: [string]}
      .next: {is: [integer]}
      .more: {is: [boolean]}
      .ended: {is: [boolean]}
GET /api/v1/workspaces/{workspace}/jobs/{number}/outputs:
  answer 200: {}
POST /api/v1/workspaces/{workspace}/jobs/{number}/cancel: *id054
POST /api/v1/workspaces/{workspace}/jobs/{number}/suspend: *id054
POST /api/v1/workspaces/{workspace}/jobs/{number}/resume: *id054
POST /api/v1/workspaces/{workspace}/jobs/{number}/move:
  body:
    application/json:
      takes: [object]
      .shard: {takes: [integer, 'null'], most: 999.9999999999999, least: 0.0}
      .node: {takes: ['null', string], most: 100, least: 1}
      .cluster: {takes: ['null', string], most: 100, least: 1}
    required: true
  answer 200: *id053
GET /api/v1/workspaces/{workspace}/environments:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id055
          is: [object]
          .name: {is: [string]}
          .built_in: {is: [boolean]}
          .python: {is: ['null', string]}
          .standalone: {is: [boolean]}
          .asked:
            is: [array]
            '[]': {is: [string]}
          .pins:
            is: [array]
            '[]': {is: [string]}
          .created_by: {is: ['null', string]}
          .created_at: {is: ['null', string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/environments:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], most: 100, least: 1, required: true}
      .requirements: {takes: [string], most: 1048576, required: true}
      .python: {takes: ['null', string]}
      .standalone: {takes: [boolean], default: false}
    required: true
  answer 201: &id056
    application/json: *id055
GET /api/v1/workspaces/{workspace}/environments/{name}:
  answer 200: *id056
DELETE /api/v1/workspaces/{workspace}/environments/{name}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/models:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query kind: {takes: ['null', string]}
  query state: {takes: ['null', string], choices: [unpublished, published]}
  answer 200: *id057
GET /api/v1/workspaces/{workspace}/models/{name}/versions:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200: *id058
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}:
  answer 200:
    application/json:
      is: [object]
      .id: {is: [integer]}
      .dag_run_id: {is: [string]}
      .made: {is: [string], gives: [trained, imported, optimised, installed]}
      .source:
        is: ['null', object]
        .model: {is: ['null', string]}
        .version: {is: [integer, 'null']}
        .training: {is: [integer, 'null']}
        .file: {is: ['null', string]}
        .sha256: {is: ['null', string]}
        .format: {is: ['null', string]}
        .runs_code: {is: [boolean]}
      .state: {is: [string], gives: [pending, training, trained, failed]}
      .moves:
        is: [array]
        '[]': {is: [string], gives: [start, stop, train-again, delete, publish, verify, close, roll-back]}
      .created_by: {is: [string]}
      .created_at: {is: [string]}
      .ended_at: {is: ['null', string]}
      .scene: {is: ['null', string]}
      .scene_name: {is: ['null', string]}
      .model: {is: ['null', string]}
      .data:
        is: ['null', object]
        .dataset: {is: [string]}
        .version: {is: [integer]}
        .rows: {is: [integer]}
        .labelled: {is: [integer]}
      .searched: {is: ['null', number]}
      .version: {is: [integer, 'null']}
      .live: {is: [boolean]}
      .scores:
        is: ['null', object]
        .metric: {is: [string]}
        .values:
          is: [object]
          '{}': {is: [number]}
        .rows: {is: [integer]}
        .positive: {is: ['null', string]}
        .top: {is: ['null', number]}
      .verdict:
        is: ['null', object]
        .promoted: {is: [boolean]}
        .rival: {is: [integer, 'null']}
        .metric: {is: ['null', string]}
        .loss: {is: ['null', number]}
        .rival_loss: {is: ['null', number]}
        .reason: {is: [string]}
        .held: {is: [boolean]}
      .failure:
        is: ['null', object]
        .message: {is: [string]}
        .refused: {is: [boolean]}
      .leaderboard:
        is: [array]
        '[]':
          is: [object]
          .model: {is: [string]}
          .score: {is: ['null', number]}
          .weight: {is: [number]}
          .us_per_row: {is: ['null', number]}
          .trials: {is: [integer]}
          .seconds: {is: [number]}
      .environment: {is: ['null', string]}
      .derived: *id037
      .result: *id059
      .report: *id060
      .diagnostics:
        is: [object]
        .importance:
          is: [object]
          '{}': {is: [number]}
        .confusion:
          is: ['null', object]
          .classes:
            is: [array]
            '[]': {is: [string]}
          .counts:
            is: [array]
            '[]':
              is: [array]
              '[]': {is: [integer]}
        .residuals:
          is: [array]
          '[]':
            is: [array]
            '[0]': {is: [number]}
            '[1]': {is: [number]}
        .clusters: &id074
          is: [array]
          '[]':
            is: [object]
            .label: {is: [string]}
            .rows: {is: [integer]}
            .share: {is: [number]}
            .traits:
              is: [array]
              '[]':
                is: [object]
                .column: {is: [string]}
                .level: {is: ['null', string]}
                .inside: {is: [number, string]}
                .overall: {is: [number, string]}
        .alarms:
          is: ['null', object]
          .threshold: {is: [number]}
          .step: {is: [number]}
          .counts:
            is: [array]
            '[]': {is: [integer]}
          .recall:
            is: [object]
            '{}': {is: [number]}
        .forecasts:
          is: ['null', object]
          .step: {is: [string]}
          .truth:
            is: [array]
            '[]': {is: ['null', number]}
          .value:
            is: [array]
            '[]': {is: [number]}
          .lower:
            is: [array]
            '[]': {is: [number]}
          .upper:
            is: [array]
            '[]': {is: [number]}
          .errors:
            is: [array]
            '[]': {is: ['null', number]}
          .baseline_errors:
            is: [array]
            '[]': {is: ['null', number]}
        .mistakes:
          is: [array]
          '[]':
            is: [object]
            .item: {is: [string]}
            .file: {is: [string]}
            .truth: {is: ['null', string]}
            .answer: {is: ['null', string]}
            .confidence: {is: ['null', number]}
            .true_boxes:
              is: [array]
              '[]':
                is: [object]
                .label: {is: [string]}
                .corners:
                  is: [array]
                  '[0]': {is: [number]}
                  '[1]': {is: [number]}
                  '[2]': {is: [number]}
                  '[3]': {is: [number]}
                .score: {is: ['null', number]}
            .boxes:
              is: [array]
              '[]':
                is: [object]
                .label: {is: [string]}
                .corners:
                  is: [array]
                  '[0]': {is: [number]}
                  '[1]': {is: [number]}
                  '[2]': {is: [number]}
                  '[3]': {is: [number]}
                .score: {is: ['null', number]}
        .class_scores:
          is: [array]
          '[]':
            is: [object]
            .label: {is: [string]}
            .boxes: {is: [integer]}
            .ap50: {is: [number]}
            .ap: {is: [number]}
        .regions:
          is: ['null', object]
          .column: {is: [string]}
          .metric: {is: [string]}
          .regions:
            is: [array]
            '[]':
              is: [object]
              .value: {is: ['null', string]}
              .outcome: {is: [string], gives: [own, no-better, small, untried]}
              .train_rows: {is: [integer]}
              .test_rows: {is: [integer]}
              .general: {is: ['null', number]}
              .regional: {is: ['null', number]}
              .test: {is: ['null', number]}
      .files:
        is: [object]
        '{}': {is: [string]}
      .comparison:
        is: ['null', object]
        .version: {is: [integer]}
        .ours:
          is: ['null', object]
          .metric: {is: [string]}
          .values:
            is: [object]
            '{}': {is: [number]}
          .rows: {is: [integer]}
          .positive: {is: ['null', string]}
          .top: {is: ['null', number]}
        .theirs:
          is: ['null', object]
          .metric: {is: [string]}
          .values:
            is: [object]
            '{}': {is: [number]}
          .rows: {is: [integer]}
          .positive: {is: ['null', string]}
          .top: {is: ['null', number]}
        .problem: {is: ['null', string]}
      .mlflow_url: {is: [string]}
      .mlflow_comparison_url: {is: ['null', string]}
DELETE /api/v1/workspaces/{workspace}/models/{name}/versions/{version}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/imports:
  body:
    application/json:
      takes: [object]
      .format: {takes: ['null', string], most: 200, least: 1}
      .kind: {takes: ['null', string], most: 200, least: 1}
      .target: {takes: ['null', string], most: 200, least: 1}
      .classes:
        takes: [array]
        '[]': {takes: [string], most: 200, least: 1}
      .columns:
        takes: [array]
        '[]': {takes: [string], most: 200, least: 1}
      .signature:
        takes: ['null', object]
        .columns:
          takes: [array, object]
          '[]': {takes: [string]}
          '{}':
            takes: [array]
            '[]': {takes: [string]}
        .encodings:
          takes: [object]
          '{}':
            takes: [object]
            .levels:
              takes: [array]
              '[]': {takes: [string]}
            .one_hot: {takes: [boolean], default: false}
            .mean: {takes: [number], default: 0.0}
            .std: {takes: [number], default: 1.0, least: 5.0e-324}
            .fill: {takes: ['null', number]}
        .image:
          takes: ['null', object]
          .size:
            takes: [array, 'null']
            most: 2
            least: 2
            '[0]': {takes: [integer], most: 4096.0, least: 1.0}
            '[1]': {takes: [integer], most: 4096.0, least: 1.0}
          .fit: {takes: [string], default: stretch, choices: [stretch, crop, pad]}
          .resize: {takes: [integer, 'null'], most: 4096.0, least: 1.0}
          .resample: {takes: [string], default: bilinear, choices: [nearest, bilinear, bicubic, lanczos]}
          .padding: {takes: [integer], default: 0, most: 255.0, least: 0.0}
          .colours: {takes: ['null', string], choices: [rgb, bgr, grey]}
          .channels: {takes: ['null', string], choices: [first, last]}
          .divisor: {takes: ['null', number], least: 5.0e-324}
          .mean:
            takes: [array]
            default: [0.0]
            '[]': {takes: [number]}
          .std:
            takes: [array]
            default: [1.0]
            '[]': {takes: [number], least: 5.0e-324}
        .audio:
          takes: ['null', object]
          .rate: {takes: [integer], most: 96000.0, least: 1000.0, required: true}
          .seconds: {takes: ['null', number], most: 300.0, least: 5.0e-324}
          .standardise: {takes: [boolean], default: false}
          .log_mel:
            takes: ['null', object]
            .bands: {takes: [integer], default: 80, most: 512.0, least: 1.0}
            .window: {takes: [integer], default: 400, most: 16384.0, least: 16.0}
            .hop: {takes: [integer], default: 160, most: 16384.0, least: 8.0}
            .lowest: {takes: [number], default: 0, least: 0.0}
            .highest: {takes: ['null', number], least: 5.0e-324}
            .mels: {takes: [string], default: slaney, choices: [slaney, htk]}
            .log: {takes: [string], choices: [whisper, db, ln], required: true}
            .floor: {takes: [number], default: 1.0e-10, least: 5.0e-324}
            .time: {takes: [string], default: last, choices: [last, first]}
            .mean: {takes: [number], default: 0.0}
            .std: {takes: [number], default: 1.0, least: 5.0e-324}
        .video:
          takes: ['null', object]
          .size:
            takes: [array, 'null']
            most: 2
            least: 2
            '[0]': {takes: [integer], most: 4096.0, least: 1.0}
            '[1]': {takes: [integer], most: 4096.0, least: 1.0}
          .fit: {takes: [string], default: stretch, choices: [stretch, crop, pad]}
          .resize: {takes: [integer, 'null'], most: 4096.0, least: 1.0}
          .resample: {takes: [string], default: bilinear, choices: [nearest, bilinear, bicubic, lanczos]}
          .padding: {takes: [integer], default: 0, most: 255.0, least: 0.0}
          .colours: {takes: ['null', string], choices: [rgb, bgr, grey]}
          .channels: {takes: ['null', string], choices: [first, last]}
          .divisor: {takes: ['null', number], least: 5.0e-324}
          .mean:
            takes: [array]
            default: [0.0]
            '[]': {takes: [number]}
          .std:
            takes: [array]
            default: [1.0]
            '[]': {takes: [number], least: 5.0e-324}
          .frames: {takes: [integer, 'null'], most: 256.0, least: 1.0}
          .time: {takes: ['null', string], choices: [first, after-channels]}
        .text:
          takes: ['null', object]
          .column: {takes: [string], default: text}
          .tokens: {takes: [integer, 'null'], most: 8192.0, least: 1.0}
        .tensors: {takes: [boolean], default: false}
        .gives: {takes: ['null', string], choices: [logits, probabilities, labels, index, value, raw]}
        .outputs:
          takes: [array]
          '[]': {takes: [string]}
      .publish: {takes: [boolean], default: true}
      .rollout: {takes: [boolean], default: false}
      .cpus: {takes: [integer, 'null'], most: 100000.0, least: 1.0}
      .gpus: {takes: ['null', number], most: 64.0, least: 0.0}
      .gpu_model: {takes: ['null', string], most: 100}
      .memory_mb: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cluster: {takes: ['null', string], most: 100}
      .priority: {takes: ['null', string], choices: [low, normal, high]}
      .model: {takes: ['null', string], most: 200, least: 1}
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .name: {takes: ['null', string], most: 100}
      .dataset: {takes: ['null', string]}
      .dataset_version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cut:
        takes: [array]
        most: 100
        '[]': {takes: [string], most: 200, least: 1}
      .file: {takes: ['null', string]}
      .upload: {takes: ['null', string]}
      .environment: {takes: ['null', string], most: 200, least: 1}
    required: true
  answer 201: *id050
POST /api/v1/workspaces/{workspace}/optimisations:
  body:
    application/json:
      takes: [object]
      .methods:
        takes: [array]
        '[]': {takes: [string], most: 200, least: 1}
      .max_loss: {takes: ['null', number], most: 100.0, least: 0.0}
      .max_latency_ms: {takes: ['null', number], least: 5.0e-324}
      .max_size_mb: {takes: ['null', number], least: 5.0e-324}
      .provider: {takes: ['null', string], most: 200, least: 1}
      .metric: {takes: ['null', string], most: 200, least: 1}
      .prefer: {takes: ['null', string], choices: [speed, size, accuracy]}
      .publish: {takes: [boolean], default: true}
      .rollout: {takes: [boolean], default: false}
      .cpus: {takes: [integer, 'null'], most: 100000.0, least: 1.0}
      .gpus: {takes: ['null', number], most: 64.0, least: 0.0}
      .gpu_model: {takes: ['null', string], most: 100}
      .memory_mb: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cluster: {takes: ['null', string], most: 100}
      .priority: {takes: ['null', string], choices: [low, normal, high]}
      .model: {takes: ['null', string], most: 200, least: 1}
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .name: {takes: ['null', string], most: 100}
      .dataset: {takes: ['null', string]}
      .dataset_version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cut:
        takes: [array]
        most: 100
        '[]': {takes: [string], most: 200, least: 1}
      .budget: {takes: [number], default: 300, most: 604800.0, least: 1.0}
    required: true
  answer 201: *id050
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/report:
  answer 200:
    application/json:
      is: [object]
      .kind: {is: [string]}
      .name: {is: [string]}
      .methods:
        is: [array]
        '[]': {is: [string]}
      .options: *id061
      .imported: *id062
      .cut:
        is: [array]
        '[]': {is: [string]}
      .rows: {is: [integer]}
      .made_up: {is: [boolean]}
      .agreement: {is: ['null', number]}
      .largest_difference: {is: ['null', number]}
      .metric: {is: ['null', string]}
      .lost: {is: ['null', number]}
      .misses:
        is: [array]
        '[]': {is: [string]}
      .source: *id048
      .result: *id048
      .ratios:
        is: [object]
        .latency: {is: ['null', number]}
        .throughput: {is: ['null', number]}
        .memory: {is: ['null', number]}
        .size: {is: ['null', number]}
        .parameters: {is: ['null', number]}
        .energy: {is: ['null', number]}
      .machine:
        is: [object]
        .processor: {is: [string]}
        .threads: {is: [integer]}
        .cards:
          is: [array]
          '[]': {is: [string]}
        .meters:
          is: [array]
          '[]': {is: [string]}
      .candidates: *id049
      .seconds: {is: [number]}
      .warnings:
        is: [array]
        '[]': {is: [string]}
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/inspection:
  query target: {takes: ['null', string], most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .kind: {is: ['null', string]}
      .target: {is: [string]}
      .bytes: {is: [integer]}
      .parameters: {is: [integer]}
      .networks:
        is: [array]
        '[]':
          is: [object]
          .file: {is: [string]}
          .bytes: {is: [integer]}
          .parameters: {is: [integer]}
          .producer: {is: [string]}
          .opsets:
            is: [object]
            '{}': {is: [integer]}
          .inputs:
            is: [array]
            '[]':
              is: [object]
              .name: {is: [string]}
              .type: {is: ['null', string]}
              .shape:
                is: [array, 'null']
                '[]': {is: [integer, 'null', string]}
          .outputs:
            is: [array]
            '[]':
              is: [object]
              .name: {is: [string]}
              .type: {is: ['null', string]}
              .shape:
                is: [array, 'null']
                '[]': {is: [integer, 'null', string]}
          .counts:
            is: [object]
            '{}': {is: [integer]}
          .operators:
            is: [array]
            '[]':
              is: [object]
              .name: {is: [string]}
              .type: {is: [string]}
              .inputs:
                is: [array]
                '[]':
                  is: [object]
                  .name: {is: [string]}
                  .type: {is: ['null', string]}
                  .shape:
                    is: [array, 'null']
                    '[]': {is: [integer, 'null', string]}
              .outputs:
                is: [array]
                '[]':
                  is: [object]
                  .name: {is: [string]}
                  .type: {is: ['null', string]}
                  .shape:
                    is: [array, 'null']
                    '[]': {is: [integer, 'null', string]}
              .parameters: {is: [integer]}
          .lacking:
            is: [object]
            '{}': {is: [integer]}
          .fault: {is: ['null', string]}
      .parts:
        is: [array]
        '[]':
          is: [object]
          .file: {is: [string]}
          .bytes: {is: [integer]}
          .algorithm: {is: ['null', string]}
          .weight: {is: ['null', number]}
          .parameters: {is: [integer]}
          .trees: {is: [integer, 'null']}
GET /api/v1/workspaces/{workspace}/capabilities:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query group: {takes: ['null', string], choices: [ocr, language, speech, image, face, video, recommendation, knowledge]}
  query state: {takes: ['null', string], choices: [available, installing, installed, failed, needs your data]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .title: {is: [string]}
          .summary: {is: [string]}
          .group: {is: [string], gives: [ocr, language, speech, image, face, video, recommendation, knowledge]}
          .languages:
            is: [array]
            '[]': {is: [string]}
          .state: {is: [string], gives: [available, installing, installed, failed, needs your data]}
          .model: {is: ['null', string]}
          .licence: {is: ['null', string]}
          .quality:
            is: [array]
            '[]':
              is: [object]
              .measure: {is: [string]}
              .value: {is: [number]}
              .data: {is: [string]}
              .size: {is: [integer]}
          .rules: {is: [string]}
          .limits: {is: [string]}
          .advice: {is: ['null', string]}
          .scene: {is: ['null', string]}
          .version: {is: [integer, 'null']}
          .training: {is: [integer, 'null']}
          .progress: {is: ['null', number]}
          .doing: {is: ['null', string]}
          .failure: {is: ['null', string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/capabilities/{name}:
  answer 200: &id063
    application/json:
      is: [object]
      .name: {is: [string]}
      .title: {is: [string]}
      .summary: {is: [string]}
      .group: {is: [string], gives: [ocr, language, speech, image, face, video, recommendation, knowledge]}
      .languages:
        is: [array]
        '[]': {is: [string]}
      .state: {is: [string], gives: [available, installing, installed, failed, needs your data]}
      .model: {is: ['null', string]}
      .licence: {is: ['null', string]}
      .quality:
        is: [array]
        '[]':
          is: [object]
          .measure: {is: [string]}
          .value: {is: [number]}
          .data: {is: [string]}
          .size: {is: [integer]}
      .rules: {is: [string]}
      .limits: {is: [string]}
      .advice: {is: ['null', string]}
      .scene: {is: ['null', string]}
      .version: {is: [integer, 'null']}
      .training: {is: [integer, 'null']}
      .progress: {is: ['null', number]}
      .doing: {is: ['null', string]}
      .failure: {is: ['null', string]}
      .weights:
        is: [array]
        '[]': {is: [string]}
      .extra: {is: ['null', string]}
      .environment: {is: ['null', string]}
      .row: {is: ['null', object]}
      .answer: {is: ['null', object]}
      .kind: {is: ['null', string]}
      .classes:
        is: [array]
        '[]': {is: [string]}
PUT /api/v1/workspaces/{workspace}/capabilities/{name}:
  body:
    application/json:
      takes: [object]
      .code: {takes: ['null', string]}
      .upload: {takes: ['null', string]}
      .again: {takes: [boolean], default: false}
    required: true
  answer 200: *id063
DELETE /api/v1/workspaces/{workspace}/capabilities/{name}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/scenes/{name}/monitor: &id065
  answer 200: &id064
    application/json:
      is: [object]
      .window: {is: [integer]}
      .ignore:
        is: [array]
        '[]': {is: [string]}
      .model: {is: [string]}
      .active: {is: [boolean]}
      .logging: {is: [boolean]}
      .addresses: {is: [integer]}
      .looked_at: {is: ['null', string]}
      .failure: {is: ['null', string]}
      .alarms: &id066
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .kind: {is: [string], gives: [drift, accuracy, contract, refusals]}
          .version: {is: [integer]}
          .reason: {is: [string]}
          .told: {is: [boolean]}
          .created_at: {is: [string]}
          .ended_at: {is: ['null', string]}
      .refused:
        is: [object]
        .calls: {is: [integer]}
        .columns:
          is: [object]
          '{}': {is: [integer]}
PUT /api/v1/workspaces/{workspace}/scenes/{name}/monitor:
  body:
    application/json:
      takes: [object]
      .window: {takes: [integer], default: 500, most: 5000.0, least: 30.0}
      .ignore:
        takes: [array]
        most: 1000
        '[]': {takes: [string]}
    required: true
  answer 200: *id064
DELETE /api/v1/workspaces/{workspace}/scenes/{name}/monitor: *id065
PUT /api/v1/workspaces/{workspace}/scenes/{name}/monitor/addresses:
  body:
    application/json:
      takes: [object]
      .urls:
        takes: [array]
        most: 10
        '[]': {takes: [string], most: 2000}
    required: true
  answer 200: *id064
POST /api/v1/workspaces/{workspace}/scenes/{name}/monitor/looks:
  answer 202:
    application/json:
      is: [object]
      .run: {is: [string]}
      .state: {is: [string]}
      .url: {is: [string]}
GET /api/v1/workspaces/{workspace}/scenes/{name}/monitor/looks/{run}:
  answer 200:
    application/json:
      is: [object]
      .run: {is: [string]}
      .state: {is: [string]}
      .url: {is: [string]}
GET /api/v1/workspaces/{workspace}/scenes/{name}/monitor/windows:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .version: {is: [integer]}
          .number: {is: [integer]}
          .first_at: {is: [string]}
          .last_at: {is: [string]}
          .rows: {is: [integer]}
          .findings:
            is: [object]
            .shifts:
              is: [array]
              '[]':
                is: [object]
                .name: {is: [string]}
                .aspect: {is: [string], gives: [values, gaps, unseen, length, words, pixels, spectrum, embedding, output]}
                .distance: {is: [number]}
                .p: {is: [number]}
                .drifted: {is: [boolean]}
                .bars:
                  is: [array]
                  '[]':
                    is: [object]
                    .label: {is: [string]}
                    .usual: {is: [number]}
                    .now: {is: [number]}
            .unseen:
              is: [object]
              '{}': {is: [integer]}
            .violations:
              is: [array]
              '[]':
                is: [object]
                .columns:
                  is: [array]
                  '[]': {is: [string]}
                .rule: {is: [string]}
                .rows: {is: [integer]}
                .critical: {is: [boolean]}
          .accuracy:
            is: ['null', object]
            .metric: {is: [string]}
            .value: {is: [number]}
            .tested: {is: [number]}
            .dropped: {is: [boolean, 'null']}
            .errors:
              is: [object]
              .rows: {is: [integer]}
              .error: {is: [number]}
              .weight: {is: [number]}
              .error_squares: {is: [number]}
              .weight_squares: {is: [number]}
              .products: {is: [number]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/scenes/{name}/monitor/alarms:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items: *id066
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query kind: {takes: ['null', string]}
  query category: {takes: ['null', string], choices: [language, ocr, image, face, speech, video, tables, knowledge, recommendation]}
  query subcategory: {takes: ['null', string], most: 100}
  query source: {takes: ['null', string], choices: [own, others]}
  query order: {takes: [string], default: newest, choices: [newest, calls, rating]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id067
          is: [object]
          .model: {is: [string]}
          .code: {is: [string]}
          .workspace: {is: [string]}
          .own: {is: [boolean]}
          .name: {is: [string]}
          .kind: {is: [string]}
          .summary: {is: [string]}
          .notes: {is: [string]}
          .category: {is: [string], gives: [language, ocr, image, face, speech, video, tables, knowledge, recommendation]}
          .subcategory: {is: [string]}
          .visibility: {is: [string], gives: [private, shared, public]}
          .shared_with:
            is: [array]
            '[]': {is: [string]}
          .terms:
            is: [object]
            .approval: {is: [boolean]}
            .limits:
              is: [object]
              .per_minute: {is: [integer, 'null']}
              .quota: {is: [integer, 'null']}
              .period: {is: [string], gives: [day, month, ever]}
          .state: {is: [string], gives: [unpublished, published]}
          .type: {is: [string], gives: [api, sdk]}
          .version: {is: [integer]}
          .versions:
            is: [array]
            '[]': {is: [integer]}
          .previous_version: {is: [integer, 'null']}
          .endpoint: {is: [string]}
          .published_at: {is: [string]}
          .week_calls: {is: [integer]}
          .rating: {is: ['null', number]}
          .ratings: {is: [integer]}
          .verification:
            is: ['null', object]
            .passed: {is: [boolean]}
            .version: {is: [integer]}
            .at: {is: [string]}
            .milliseconds: {is: [number]}
            .request: {is: ['null', object]}
            .answer: {is: ['null', object]}
            .problem: {is: ['null', string]}
          .moves:
            is: [array]
            '[]': {is: [string], gives: [start, stop, train-again, delete, publish, verify, close, roll-back]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listing-categories:
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [array]
      '[]':
        is: [object]
        .category: {is: [string], gives: [language, ocr, image, face, speech, video, tables, knowledge, recommendation]}
        .listings: {is: [integer]}
        .subcategories:
          is: [object]
          '{}': {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}: &id069
  answer 200: &id068
    application/json: *id067
PUT /api/v1/workspaces/{workspace}/listings/{name}:
  body:
    application/json:
      takes: [object]
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .type: {takes: ['null', string], choices: [api, sdk]}
    required: true
  answer 200: *id068
PATCH /api/v1/workspaces/{workspace}/listings/{name}:
  body:
    application/json:
      takes: [object]
      .summary: {takes: ['null', string], most: 200}
      .notes: {takes: ['null', string], most: 10000}
      .category: {takes: ['null', string], choices: [language, ocr, image, face, speech, video, tables, knowledge, recommendation]}
      .subcategory: {takes: ['null', string], most: 100}
    required: true
  answer 200: *id068
PUT /api/v1/workspaces/{workspace}/listings/{name}/sharing:
  body:
    application/json:
      takes: [object]
      .visibility: {takes: [string], choices: [private, shared, public], required: true}
      .workspaces:
        takes: [array]
        most: 1000
        '[]': {takes: [string]}
    required: true
  answer 200: *id068
PATCH /api/v1/workspaces/{workspace}/listings/{name}/terms:
  body:
    application/json:
      takes: [object]
      .approval: {takes: [boolean], default: false}
      .limits:
        takes: [object]
        default: {period: month}
        .per_minute: {takes: [integer, 'null'], most: 1000000000.0, least: 1.0}
        .quota: {takes: [integer, 'null'], most: 1000000000000000.0, least: 0.0}
        .period: {takes: [string], default: month, choices: [day, month, ever]}
    required: true
  answer 200: *id068
POST /api/v1/workspaces/{workspace}/listings/{name}/roll-back: *id069
POST /api/v1/workspaces/{workspace}/listings/{name}/close: *id069
PUT /api/v1/workspaces/{workspace}/listings/{name}/subscription:
  body:
    application/json:
      takes: [object]
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .message: {takes: [string], default: '', most: 500}
  answer 200: &id071
    application/json: &id070
      is: [object]
      .id: {is: [integer]}
      .model: {is: [string]}
      .name: {is: [string]}
      .username: {is: [string]}
      .workspace: {is: [string]}
      .state: {is: [string], gives: [pending, active, rejected, ended, cancelled]}
      .version: {is: [integer, 'null']}
      .barred: {is: [boolean]}
      .message: {is: [string]}
      .reply: {is: [string]}
      .limits:
        is: [object]
        .per_minute: {is: [integer, 'null']}
        .quota: {is: [integer, 'null']}
        .period: {is: [string], gives: [day, month, ever]}
      .own_limits: {is: [boolean]}
      .used: {is: [integer]}
      .keys: {is: [integer]}
      .decisions:
        is: [array]
        '[]': {is: [string], gives: [approve, reject, end]}
      .changed_at: {is: [string]}
GET /api/v1/workspaces/{workspace}/subscriptions:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query received: {takes: [boolean], default: false}
  query model: {takes: ['null', string], most: 200}
  query state: {takes: ['null', string], choices: [pending, active, rejected, ended, cancelled]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': *id070
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/subscriptions/{number}: &id072
  answer 200: *id071
POST /api/v1/workspaces/{workspace}/subscriptions/{number}/cancel: *id072
POST /api/v1/workspaces/{workspace}/subscriptions/{number}/approve: &id073
  body:
    application/json:
      takes: [object]
      .message: {takes: [string], default: '', most: 500}
  answer 200: *id071
POST /api/v1/workspaces/{workspace}/subscriptions/{number}/reject: *id073
POST /api/v1/workspaces/{workspace}/subscriptions/{number}/end: *id073
PATCH /api/v1/workspaces/{workspace}/subscriptions/{number}/limits:
  body:
    application/json:
      takes: [object]
      .per_minute: {takes: [integer, 'null'], most: 1000000000.0, least: 1.0}
      .quota: {takes: [integer, 'null'], most: 1000000000000000.0, least: 0.0}
      .period: {takes: [string], default: month, choices: [day, month, ever]}
    required: true
  answer 200: *id071
DELETE /api/v1/workspaces/{workspace}/subscriptions/{number}/limits: *id072
GET /api/v1/workspaces/{workspace}/listings/{name}/keys:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .name: {is: [string]}
          .hint: {is: [string]}
          .version: {is: [integer, 'null']}
          .active: {is: [boolean]}
          .subscription_id: {is: [integer]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/listings/{name}/keys:
  body:
    application/json:
      takes: [object]
      .name: {takes: [string], default: '', most: 100}
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
  answer 201:
    application/json:
      is: [object]
      .id: {is: [integer]}
      .api_key: {is: [string]}
DELETE /api/v1/workspaces/{workspace}/listings/{name}/keys/{key_id}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/listings/{name}/card:
  query version: {takes: ['null', string]}
  answer 200:
    application/json:
      is: [object]
      .version: {is: [integer]}
      .interface: &id075
        is: [object]
        .version: {is: [integer]}
        .kind: {is: [string]}
        .target: {is: ['null', string]}
        .inputs:
          is: [array]
          '[]':
            is: [object]
            .name: {is: [string]}
            .type: {is: [string], gives: [number, category, text, datetime, id]}
            .missing: {is: [integer]}
            .utc: {is: [boolean]}
        .takes: {is: ['null', string], gives: [image, audio, video]}
        .classes:
          is: [array]
          '[]': {is: [string]}
        .na:
          is: [array]
          '[]': {is: [string]}
        .example: {is: [object]}
        .choices:
          is: [object]
          '{}':
            is: [object]
            .values:
              is: [array]
              '[]': {is: [string]}
            .complete: {is: [boolean]}
        .explains: {is: [boolean]}
        .fields:
          is: [array]
          '[]': {is: [string], gives: [label, probabilities, value, lower, upper, score, distance, forecast, boxes, text, outputs, answer]}
        .together: {is: [boolean]}
        .optional:
          is: [array]
          '[]': {is: [string]}
        .time: {is: ['null', string]}
        .coverage: {is: ['null', number]}
        .threshold: {is: ['null', number]}
        .capability:
          is: ['null', object]
          .name: {is: [string]}
          .title: {is: [string]}
          .summary: {is: [string]}
          .group: {is: [string], gives: [ocr, language, speech, image, face, video, recommendation, knowledge]}
          .languages:
            is: [array]
            '[]': {is: [string]}
          .subcategory: {is: [string]}
          .model: {is: [string]}
          .licence: {is: [string]}
          .quality:
            is: [array]
            '[]':
              is: [object]
              .measure: {is: [string]}
              .value: {is: [number]}
              .data: {is: [string]}
              .size: {is: [integer]}
          .rules: {is: [string]}
          .limits: {is: [string]}
          .row: {is: [object]}
          .answer: {is: [object]}
          .example: {is: [object]}
      .made: {is: ['null', string], gives: [trained, imported, optimised, installed]}
      .trained_at: {is: ['null', string]}
      .origin:
        is: ['null', object]
        .training: {is: [integer]}
        .created_by: {is: [string]}
        .dataset: {is: [string]}
        .dataset_version: {is: [integer]}
      .data:
        is: ['null', object]
        .train_rows: {is: [integer]}
        .test_rows: {is: [integer]}
        .unlabelled_rows: {is: [integer]}
      .encoder: {is: ['null', string]}
      .algorithms:
        is: [object]
        '{}': {is: [number]}
      .metrics:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .value: {is: [number]}
          .baseline: {is: ['null', number]}
      .class_scores:
        is: [array]
        '[]':
          is: [object]
          .label: {is: [string]}
          .rows: {is: [integer]}
          .precision: {is: ['null', number]}
          .recall: {is: ['null', number]}
      .box_scores:
        is: [array]
        '[]':
          is: [object]
          .label: {is: [string]}
          .boxes: {is: [integer]}
          .ap50: {is: [number]}
          .ap: {is: [number]}
      .importance:
        is: [object]
        '{}': {is: [number]}
      .clusters: *id074
      .caveats:
        is: [array]
        '[]': {is: [string]}
      .limits:
        is: [object]
        .rows: {is: [integer]}
        .body_mb: {is: [integer]}
      .latency:
        is: ['null', object]
        .mean_ms: {is: [number]}
        .median_ms: {is: [number]}
        .p95_ms: {is: [number]}
        .p99_ms: {is: [number]}
      .versions:
        is: [array]
        '[]':
          is: [object]
          .version: {is: [integer]}
          .aliases:
            is: [array]
            '[]': {is: [string]}
          .share: {is: [number]}
          .trained_at: {is: ['null', string]}
          .scores:
            is: ['null', object]
            .metric: {is: [string]}
            .values:
              is: [object]
              '{}': {is: [number]}
            .rows: {is: [integer]}
            .positive: {is: ['null', string]}
            .top: {is: ['null', number]}
      .snippets:
        is: [object]
        .endpoint: {is: [string]}
        .python: {is: [string]}
        .curl: {is: ['null', string]}
        .client: {is: ['null', string]}
        .curl_file: {is: ['null', string]}
GET /api/v1/workspaces/{workspace}/listings/{name}/interface:
  query version: {takes: ['null', string]}
  answer 200:
    application/json: *id075
POST /api/v1/workspaces/{workspace}/listings/{name}/predict:
  body:
    application/json:
      takes: [object]
      .rows:
        takes: [array]
        '[]': {takes: [object]}
        required: true
      .version: {takes: [integer, 'null', string]}
      .explain: {takes: [boolean], default: false}
    required: true
  answer 200:
    application/json: {is: [object]}
POST /api/v1/workspaces/{workspace}/listings/{name}/verify:
  answer 200:
    application/json:
      is: [object]
      .passed: {is: [boolean]}
      .version: {is: [integer]}
      .at: {is: [string]}
      .milliseconds: {is: [number]}
      .request: {is: ['null', object]}
      .answer: {is: ['null', object]}
      .problem: {is: ['null', string]}
GET /api/v1/workspaces/{workspace}/listings/{name}/shelf:
  answer 200:
    application/json:
      is: [object]
      .sections:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .title: {is: [string]}
          .most: {is: [integer]}
          .unique:
            is: [array]
            '[]': {is: [string]}
          .folder: {is: ['null', string]}
          .events: {is: [boolean]}
          .fields:
            is: [array]
            '[]':
              is: [object]
              .name: {is: [string]}
              .shape: {is: [string], gives: [file, files, text, texts, number, integer, boolean, choice, json]}
              .required: {is: [boolean]}
              .description: {is: [string]}
              .default: {}
              .medium: {is: ['null', string]}
              .choices:
                is: [array]
                '[]': {is: [string]}
              .least: {is: ['null', number]}
              .most: {is: ['null', number]}
          .entries: {is: [integer]}
      .bytes: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/shelf/{section}:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .added_at: {is: [string]}
          .fields: {is: [object]}
          .files:
            is: [object]
            '{}': {is: [integer]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/listings/{name}/shelf/{section}:
  body:
    application/json:
      takes: [object]
      .entries:
        takes: [array]
        most: 1000
        '[]': {takes: [object]}
        required: true
    required: true
  answer 201:
    application/json:
      is: [object]
      .ids:
        is: [array]
        '[]': {is: [integer]}
POST /api/v1/workspaces/{workspace}/listings/{name}/shelf/{section}/import:
  body:
    application/json:
      takes: [object]
      .upload: {takes: [string], required: true}
      .values: {takes: [object]}
      .encoding: {takes: ['null', string], most: 40}
    required: true
  answer 200:
    application/json:
      is: [object]
      .total: {is: [integer]}
      .done: {is: [integer]}
      .added: {is: [integer]}
      .left_out:
        is: [array]
        '[]': {is: [string]}
POST /api/v1/workspaces/{workspace}/listings/{name}/shelf/{section}/delete:
  body:
    application/json:
      takes: [object]
      .ids:
        takes: [array]
        most: 100000
        '[]': {takes: [integer], most: 9.223372036854775e+18, least: 1.0}
      .where:
        takes: [object]
        '{}': {takes: [string]}
      .everything: {takes: [boolean], default: false}
    required: true
  answer 200:
    application/json:
      is: [object]
      .deleted: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/shelf/{section}/{entry}/{field}:
  answer 200: {}
GET /api/v1/workspaces/{workspace}/faces:
  answer 200:
    application/json:
      is: [object]
      .enabled: {is: [boolean]}
PUT /api/v1/workspaces/{workspace}/faces:
  body:
    application/json:
      takes: [object]
      .enabled: {takes: [boolean], required: true}
    required: true
  answer 200:
    application/json:
      is: [object]
      .enabled: {is: [boolean]}
GET /api/v1/workspaces/{workspace}/sources:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id076
          is: [object]
          .code: {is: [string]}
          .kind: {is: [string], gives: [folder, s3, sql, push, redis]}
          .spec:
            is: [object]
            .encoding: {is: ['null', string]}
            .sep: {is: ['null', string]}
            .na:
              is: [array]
              '[]': {is: [string]}
            .types:
              is: [object]
              '{}': {is: [string], gives: [number, category, text, datetime, id]}
            .header:
              is: [array]
              '[]': {is: [string]}
            .decimal: {is: ['null', string], gives: [., ',']}
            .date_order: {is: ['null', string], gives: [dmy, mdy]}
            .sheet: {is: ['null', string]}
            .address: {is: [string]}
            .out: {is: [string]}
            .every_s: {is: [integer]}
            .settle_s: {is: [integer]}
            .endpoint: {is: [string]}
            .region: {is: [string]}
            .access_key: {is: [string]}
            .query: {is: [string]}
            .cursor: {is: [string]}
            .key:
              is: [array]
              '[]': {is: [string]}
            .overlap: {is: [integer]}
            .stream: {is: [string]}
          .rows: {is: [integer]}
          .columns:
            is: [array]
            '[]': {is: [string]}
          .pulled_at: {is: ['null', string]}
          .problem: {is: ['null', string]}
          .broken:
            is: [array]
            '[]':
              is: [object]
              .number: {is: [integer]}
              .name: {is: [string]}
              .rows: {is: [integer]}
              .problem: {is: ['null', string]}
              .note: {is: ['null', string]}
              .created_at: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/sources:
  body:
    application/json:
      takes: [object]
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .address: {takes: [string], default: '', most: 1000}
      .out: {takes: [string], default: '', most: 1000}
      .every_s: {takes: [integer], default: 10, most: 86400.0, least: 0.0}
      .settle_s: {takes: [integer], default: 10, most: 86400.0, least: 0.0}
      .endpoint: {takes: [string], default: '', most: 1000}
      .region: {takes: [string], default: '', most: 1000}
      .access_key: {takes: [string], default: '', most: 1000}
      .query: {takes: [string], default: '', most: 20000}
      .cursor: {takes: [string], default: '', most: 1000}
      .key:
        takes: [array]
        most: 32
        '[]': {takes: [string], most: 1000}
      .overlap: {takes: [integer], default: 1000, most: 2147483647.0, least: 0.0}
      .stream: {takes: [string], default: '', most: 1000}
      .secret: {takes: [string], default: '', most: 1000}
      .name: {takes: [string], most: 100, least: 1, required: true}
    required: true
  answer 201: &id077
    application/json: *id076
GET /api/v1/workspaces/{workspace}/sources/{name}:
  answer 200: *id077
PATCH /api/v1/workspaces/{workspace}/sources/{name}:
  body:
    application/json:
      takes: [object]
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .address: {takes: [string], default: '', most: 1000}
      .out: {takes: [string], default: '', most: 1000}
      .every_s: {takes: [integer], default: 10, most: 86400.0, least: 0.0}
      .settle_s: {takes: [integer], default: 10, most: 86400.0, least: 0.0}
      .endpoint: {takes: [string], default: '', most: 1000}
      .region: {takes: [string], default: '', most: 1000}
      .access_key: {takes: [string], default: '', most: 1000}
      .query: {takes: [string], default: '', most: 20000}
      .cursor: {takes: [string], default: '', most: 1000}
      .key:
        takes: [array]
        most: 32
        '[]': {takes: [string], most: 1000}
      .overlap: {takes: [integer], default: 1000, most: 2147483647.0, least: 0.0}
      .stream: {takes: [string], default: '', most: 1000}
      .secret: {takes: [string], default: '', most: 1000}
    required: true
  answer 200: *id077
DELETE /api/v1/workspaces/{workspace}/sources/{name}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/sources/{name}/pull:
  answer 200:
    application/json:
      is: [object]
      .rows: {is: [integer]}
      .problems:
        is: [array]
        '[]': {is: [string]}
GET /api/v1/workspaces/{workspace}/sources/{name}/landings:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .number: {is: [integer]}
          .name: {is: [string]}
          .rows: {is: [integer]}
          .problem: {is: ['null', string]}
          .note: {is: ['null', string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/sources/{name}/records:
  body:
    application/json:
      takes: [object]
      .key: {takes: [string], most: 200, least: 1, required: true}
      .rows:
        takes: [array]
        most: 10000
        '[]': {takes: [object]}
        required: true
    required: true
  answer 200:
    application/json:
      is: [object]
      .rows: {is: [integer]}
      .repeated: {is: [boolean]}
GET /api/v1/workspaces/{workspace}/sources/{name}/results:
  query after: {takes: [integer], default: 0, most: 2147483647, least: 0}
  answer 200:
    application/json:
      is: [object]
      .rows:
        is: [array]
        '[]': {is: [object]}
      .after: {is: [integer]}
GET /api/v1/workspaces/{workspace}/relays:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id078
          is: [object]
          .id: {is: [integer]}
          .source: {is: ['null', string]}
          .model: {is: ['null', string]}
          .dataset: {is: ['null', string]}
          .sink: {is: [string]}
          .keep:
            is: [array]
            '[]': {is: [string]}
          .rows: {is: [integer]}
          .problem: {is: ['null', string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/relays:
  body:
    application/json:
      takes: [object]
      .source: {takes: ['null', string], most: 100, least: 1}
      .model: {takes: ['null', string], most: 100, least: 1}
      .dataset: {takes: ['null', string], most: 100, least: 1}
      .sink: {takes: ['null', string], most: 100, least: 1}
      .keep:
        takes: [array]
        most: 2000
        '[]': {takes: [string], most: 1000}
    required: true
  answer 201:
    application/json: *id078
DELETE /api/v1/workspaces/{workspace}/relays/{relay}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/statistics:
  query days: {takes: [integer], default: 30, most: 366, least: 1}
  answer 200:
    application/json:
      is: [object]
      .days: {is: [integer]}
      .users:
        is: [object]
        .online: {is: [integer]}
        .total: {is: [integer]}
      .total: &id079
        is: [object]
        .calls: {is: [integer]}
        .refused: {is: [integer]}
        .failed: {is: [integer]}
        .error_rate: {is: ['null', number]}
        .latency:
          is: ['null', object]
          .mean_ms: {is: [number]}
          .median_ms: {is: [number]}
          .p95_ms: {is: [number]}
          .p99_ms: {is: [number]}
        .ratings:
          is: [object]
          .count: {is: [integer]}
          .function: {is: ['null', number]}
          .accuracy: {is: ['null', number]}
        .scores:
          is: [object]
          .count: {is: [integer]}
          .function: {is: ['null', number]}
          .accuracy: {is: ['null', number]}
      .by_day: &id080
        is: [object]
        '{}': *id079
      .models: {is: [integer]}
GET /api/v1/workspaces/{workspace}/statistics/models:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query days: {takes: [integer], default: 30, most: 366, least: 1}
  query order: {takes: [string], default: calls, choices: [calls, errors, latency, ratings, function, accuracy]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .calls: {is: [integer]}
          .refused: {is: [integer]}
          .failed: {is: [integer]}
          .error_rate: {is: ['null', number]}
          .latency:
            is: ['null', object]
            .mean_ms: {is: [number]}
            .median_ms: {is: [number]}
            .p95_ms: {is: [number]}
            .p99_ms: {is: [number]}
          .code: {is: [string]}
          .name: {is: [string]}
          .scores:
            is: [object]
            .count: {is: [integer]}
            .function: {is: ['null', number]}
            .accuracy: {is: ['null', number]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/statistics:
  query days: {takes: [integer], default: 30, most: 366, least: 1}
  answer 200:
    application/json:
      is: [object]
      .days: {is: [integer]}
      .users:
        is: [object]
        .online: {is: [integer]}
        .total: {is: [integer]}
      .total: *id079
      .by_day: *id080
      .by_version:
        is: [object]
        '{}':
          is: [object]
          .calls: {is: [integer]}
          .refused: {is: [integer]}
          .failed: {is: [integer]}
          .error_rate: {is: ['null', number]}
          .latency:
            is: ['null', object]
            .mean_ms: {is: [number]}
            .median_ms: {is: [number]}
            .p95_ms: {is: [number]}
            .p99_ms: {is: [number]}
GET /api/v1/workspaces/{workspace}/listings/{name}/statistics/subscribers:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query days: {takes: [integer], default: 30, most: 366, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .calls: {is: [integer]}
          .refused: {is: [integer]}
          .failed: {is: [integer]}
          .error_rate: {is: ['null', number]}
          .latency:
            is: ['null', object]
            .mean_ms: {is: [number]}
            .median_ms: {is: [number]}
            .p95_ms: {is: [number]}
            .p99_ms: {is: [number]}
          .username: {is: ['null', string]}
          .last_at: {is: ['null', string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/ratings:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id081
          is: [object]
          .id: {is: [integer]}
          .author: {is: ['null', string]}
          .mine: {is: [boolean]}
          .function: {is: [integer]}
          .accuracy: {is: [integer]}
          .comment: {is: [string]}
          .version: {is: [integer]}
          .rated_at: {is: [string]}
          .edited: {is: [boolean]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/ratings/summary:
  answer 200:
    application/json:
      is: [object]
      .count: {is: [integer]}
      .function: {is: ['null', number]}
      .accuracy: {is: ['null', number]}
      .by_function:
        is: [object]
        '{}': {is: [integer]}
      .by_accuracy:
        is: [object]
        '{}': {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/ratings/mine:
  answer 200: &id082
    application/json: *id081
PUT /api/v1/workspaces/{workspace}/listings/{name}/ratings/mine:
  body:
    application/json:
      takes: [object]
      .function: {takes: [integer], most: 5.0, least: 1.0, required: true}
      .accuracy: {takes: [integer], most: 5.0, least: 1.0, required: true}
      .comment: {takes: ['null', string], most: 2000}
    required: true
  answer 200: *id082
DELETE /api/v1/workspaces/{workspace}/listings/{name}/ratings/mine:
  answer 204: {}
DELETE /api/v1/workspaces/{workspace}/listings/{name}/ratings/{number}:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/serving:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query tier: {takes: ['null', string], choices: [cold, warm, hot]}
  answer 200:
    application/json:
      is: [object]
      .gateway_up: {is: [boolean]}
      .all_workspaces: {is: [boolean]}
      .tiers:
        is: [object]
        '{}': {is: [integer]}
      .calls_per_s: {is: [number]}
      .memory:
        is: [object]
        .used_mb: {is: [number]}
        .budget_mb: {is: [integer]}
      .gpu_memory:
        is: [object]
        .used_mb: {is: [number]}
        .budget_mb: {is: [integer]}
      .shared_lanes:
        is: [array]
        '[]':
          is: [object]
          .name: {is: [string]}
          .node: {is: [string]}
          .pid: {is: [integer]}
          .scene_id: {is: [integer, 'null']}
          .models: {is: [integer]}
          .memory_mb: {is: [number]}
          .note: {is: [string]}
      .with_lanes: &id083
        is: [array]
        '[]':
          is: [object]
          .model: {is: [string]}
          .workspace: {is: [string]}
          .code: {is: [string]}
          .name: {is: [string]}
          .version: {is: [integer]}
          .tier: {is: ['null', string], gives: [cold, warm, hot]}
          .unloaded: {is: [boolean]}
          .memory_mb: {is: [number]}
          .calls_per_s: {is: [number]}
          .waiting: {is: [integer]}
          .versions: &id084
            is: [array]
            '[]':
              is: [object]
              .tier: {is: [string], gives: [cold, warm, hot]}
              .lanes:
                is: [array]
                '[]': {is: [string]}
              .memory_mb: {is: ['null', number]}
              .calls: {is: [integer]}
              .errors: {is: [integer]}
              .mean_ms: {is: ['null', number]}
              .version: {is: [integer]}
              .live: {is: [boolean]}
              .percent: {is: [number]}
              .shadow: {is: [boolean]}
              .aliases:
                is: [array]
                '[]': {is: [string]}
              .problem: {is: ['null', string]}
          .traffic:
            is: [object]
            .canary:
              is: [object]
              '{}': {is: [number]}
            .shadow: {is: [integer, 'null']}
            .aliases: {is: [object]}
          .shadow:
            is: ['null', object]
            .version: {is: [integer]}
            .calls: {is: [integer]}
            .rows: {is: [integer]}
            .agreed: {is: [integer]}
            .errors: {is: [integer]}
            .skipped: {is: [integer]}
          .placement: &id085
            is: [object]
            .loading: {is: [string], gives: [on-demand, loaded, unloaded, timetable]}
            .timetable:
              is: [array]
              '[]':
                is: [object]
                .days:
                  is: [array]
                  '[]': {is: [string], gives: [mon, tue, wed, thu, fri, sat, sun]}
                .start: {is: [string]}
                .end: {is: [string]}
            .timezone: {is: [string]}
            .fewest_lanes: {is: [integer]}
            .most_lanes: {is: [integer]}
            .cpus: {is: [number]}
            .gpu: {is: [boolean]}
            .cluster: {is: [string]}
          .wanted_lanes: {is: [integer]}
          .lanes: &id086
            is: [array]
            '[]':
              is: [object]
              .job: {is: [integer]}
              .state: {is: [string], gives: [waiting, starting, running, stopping, suspended]}
              .pinned: {is: [boolean]}
              .slot: *id047
              .reason: {is: [string]}
          .failed_job: {is: [integer, 'null']}
          .retry_at: {is: ['null', string]}
          .problems:
            is: [array]
            '[]': {is: [string]}
      .problems:
        is: [array]
        '[]': {is: [string]}
      .models:
        is: [object]
        .items: *id083
        .total: {is: [integer]}
        .page: {is: [integer]}
        .page_size: {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/serving: &id088
  answer 200: &id087
    application/json:
      is: [object]
      .model: {is: [string]}
      .workspace: {is: [string]}
      .code: {is: [string]}
      .name: {is: [string]}
      .version: {is: [integer]}
      .tier: {is: ['null', string], gives: [cold, warm, hot]}
      .unloaded: {is: [boolean]}
      .memory_mb: {is: [number]}
      .calls_per_s: {is: [number]}
      .waiting: {is: [integer]}
      .versions: *id084
      .traffic:
        is: [object]
        .canary:
          is: [object]
          '{}': {is: [number]}
        .shadow: {is: [integer, 'null']}
        .aliases: {is: [object]}
      .shadow:
        is: ['null', object]
        .version: {is: [integer]}
        .calls: {is: [integer]}
        .rows: {is: [integer]}
        .agreed: {is: [integer]}
        .errors: {is: [integer]}
        .skipped: {is: [integer]}
      .placement: *id085
      .wanted_lanes: {is: [integer]}
      .lanes: *id086
      .failed_job: {is: [integer, 'null']}
      .retry_at: {is: ['null', string]}
      .problems:
        is: [array]
        '[]': {is: [string]}
      .gateway_up: {is: [boolean]}
      .other_versions:
        is: [array]
        '[]': {is: [integer]}
      .previous_version: {is: [integer, 'null']}
      .clusters:
        is: [array]
        '[]': {is: [string]}
PATCH /api/v1/workspaces/{workspace}/listings/{name}/serving/placement:
  body:
    application/json:
      takes: [object]
      .loading: {takes: ['null', string], choices: [on-demand, loaded, unloaded, timetable]}
      .timetable:
        takes: [array, 'null']
        most: 50
        '[]':
          takes: [object]
          .days:
            takes: [array]
            default: [mon, tue, wed, thu, fri, sat, sun]
            least: 1
            '[]': {takes: [string], choices: [mon, tue, wed, thu, fri, sat, sun]}
          .start: {takes: [string], required: true}
          .end: {takes: [string], required: true}
      .timezone: {takes: ['null', string]}
      .fewest_lanes: {takes: [integer, 'null'], most: 64.0, least: 0.0}
      .most_lanes: {takes: [integer, 'null'], most: 64.0, least: 0.0}
      .cpus: {takes: ['null', number], most: 1000.0, least: 0.1}
      .gpu: {takes: [boolean, 'null']}
      .cluster: {takes: ['null', string], most: 100}
    required: true
  answer 200: *id087
PUT /api/v1/workspaces/{workspace}/listings/{name}/serving/versions/{number}: *id088
DELETE /api/v1/workspaces/{workspace}/listings/{name}/serving/versions/{number}: *id088
PUT /api/v1/workspaces/{workspace}/listings/{name}/serving/canaries/{number}:
  body:
    application/json:
      takes: [object]
      .percent: {takes: [number], most: 100.0, least: 5.0e-324, required: true}
    required: true
  answer 200: *id087
DELETE /api/v1/workspaces/{workspace}/listings/{name}/serving/canaries/{number}: *id088
PUT /api/v1/workspaces/{workspace}/listings/{name}/serving/shadow: &id089
  body:
    application/json:
      takes: [object]
      .version: {takes: [integer], most: 2147483647.0, least: 1.0, required: true}
    required: true
  answer 200: *id087
DELETE /api/v1/workspaces/{workspace}/listings/{name}/serving/shadow: *id088
PUT /api/v1/workspaces/{workspace}/listings/{name}/serving/aliases/{alias}: *id089
DELETE /api/v1/workspaces/{workspace}/listings/{name}/serving/aliases/{alias}: *id088
POST /api/v1/workspaces/{workspace}/listings/{name}/serving/promote:
  body:
    application/json:
      takes: [object]
      .version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
    required: true
  answer 200: *id087
GET /api/v1/workspaces/{workspace}/scenes/{name}/logging:
  answer 200: &id090
    application/json:
      is: [object]
      .logging:
        is: [object]
        .sample: {is: [number]}
        .days: {is: [integer]}
        .megabytes: {is: [integer]}
        .truth_from: {is: [string], gives: [nobody, workspace, everyone]}
      .rows: {is: [integer]}
      .truths: {is: [integer]}
      .megabytes: {is: [number]}
      .refused: {is: [integer]}
      .dropped: {is: [integer]}
PUT /api/v1/workspaces/{workspace}/scenes/{name}/logging:
  body:
    application/json:
      takes: [object]
      .sample: {takes: [number], default: 1, most: 1.0, least: 0.0}
      .days: {takes: [integer], default: 30, most: 3650.0, least: 1.0}
      .megabytes: {takes: [integer], default: 1024, most: 1000000.0, least: 1.0}
      .truth_from: {takes: [string], default: workspace, choices: [nobody, workspace, everyone]}
    required: true
  answer 200: *id090
GET /api/v1/workspaces/{workspace}/scenes/{name}/predictions:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query with_truth: {takes: [boolean], default: false}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .request_id: {is: [string]}
          .row: {is: [integer]}
          .cursor: {is: [integer]}
          .at: {is: [string]}
          .version: {is: [integer]}
          .subscription: {is: [integer]}
          .inputs: {is: [object]}
          .file: {is: ['null', string]}
          .answer: {is: [object]}
          .truth: {}
          .truth_at: {is: ['null', string]}
          .truth_by: {is: ['null', string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
DELETE /api/v1/workspaces/{workspace}/scenes/{name}/predictions:
  answer 204: {}
GET /api/v1/workspaces/{workspace}/scenes/{name}/predictions/{cursor}/file:
  answer 200: {}
POST /api/v1/workspaces/{workspace}/scenes/{name}/truth:
  body:
    application/json:
      takes: [object]
      .truths:
        takes: [array]
        most: 10000
        '[]':
          takes: [object]
          .request_id: {takes: [string], most: 200, least: 1, required: true}
          .row: {takes: [integer, 'null'], least: 0.0}
          .truth: {required: true}
        required: true
      .new_classes: {takes: [boolean], default: false}
    required: true
  answer 200:
    application/json:
      is: [object]
      .stored: {is: [integer]}
      .unknown:
        is: [array]
        '[]': {is: [string]}
      .overruled:
        is: [array]
        '[]': {is: [string]}
POST /api/v1/workspaces/{workspace}/scenes/{name}/truth/withdraw:
  body:
    application/json:
      takes: [object]
      .sender: {takes: [string], most: 100, least: 1, required: true}
    required: true
  answer 200:
    application/json:
      is: [object]
      .withdrawn: {is: [integer]}
GET /api/v1/workspaces/{workspace}/batches:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query model: {takes: ['null', string]}
  query state: {takes: ['null', string], choices: [running, succeeded, failed, cancelled]}
  query timetable: {takes: [integer, 'null'], most: 2147483647, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id092
          is: [object]
          .id: {is: [integer]}
          .dag_run_id: {is: [string]}
          .state: {is: [string], gives: [running, succeeded, failed, cancelled]}
          .model: {is: [string]}
          .model_name: {is: [string]}
          .version: {is: [integer, 'null']}
          .source: {is: [string]}
          .dataset: {is: ['null', string]}
          .dataset_version: {is: [integer, 'null']}
          .keep:
            is: [array]
            '[]': {is: [string]}
          .timetable: {is: [integer, 'null']}
          .read: {is: [integer]}
          .total: {is: [integer, 'null']}
          .scored: {is: [integer]}
          .partly: {is: [number]}
          .format: {is: ['null', string], gives: [csv, jsonl]}
          .notes:
            is: [array]
            '[]': {is: [string]}
          .failure:
            is: ['null', object]
            .message: {is: [string]}
            .refused: {is: [boolean]}
          .job: *id091
          .url: {is: ['null', string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
          .ended_at: {is: ['null', string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/batches:
  body:
    application/json:
      takes: [object]
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .model: {takes: [string], most: 100, least: 1, required: true}
      .version: {takes: [string], default: live, most: 32, least: 1}
      .dataset: {takes: ['null', string], most: 200}
      .dataset_version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .file: {takes: ['null', string], most: 255}
      .keep:
        takes: [array]
        most: 2000
        '[]': {takes: [string]}
      .intervals: {takes: [boolean], default: false}
      .values: {takes: [object]}
      .cpus: {takes: [number], default: 1, most: 1000.0, least: 0.1}
      .memory_mb: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cluster: {takes: ['null', string], most: 100}
      .priority: {takes: ['null', string], choices: [low, normal, high]}
      .upload: {takes: ['null', string]}
    required: true
  answer 201: &id093
    application/json: *id092
GET /api/v1/workspaces/{workspace}/batches/{batch}: &id094
  answer 200: *id093
DELETE /api/v1/workspaces/{workspace}/batches/{batch}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/batches/{batch}/cancel: *id094
GET /api/v1/workspaces/{workspace}/batches/{batch}/result:
  query spreadsheet: {takes: [boolean], default: false}
  answer 200: {}
GET /api/v1/workspaces/{workspace}/timetables:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query q: {takes: [string], default: '', most: 200}
  query model: {takes: ['null', string]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id095
          is: [object]
          .id: {is: [integer]}
          .model: {is: [string]}
          .model_name: {is: [string]}
          .version: {is: [string]}
          .dataset: {is: ['null', string]}
          .dataset_version: {is: [integer, 'null']}
          .file: {is: ['null', string]}
          .keep:
            is: [array]
            '[]': {is: [string]}
          .cron: {is: [string]}
          .timezone: {is: [string]}
          .retain: {is: [integer]}
          .paused: {is: [boolean]}
          .next_at: {is: ['null', string]}
          .url: {is: [string]}
          .created_by: {is: [string]}
          .created_at: {is: [string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/timetables:
  body:
    application/json:
      takes: [object]
      .encoding: {takes: ['null', string]}
      .sep: {takes: ['null', string]}
      .na:
        takes: [array]
        '[]': {takes: [string]}
      .types:
        takes: [object]
        '{}': {takes: [string], choices: [number, category, text, datetime, id]}
      .header:
        takes: [array]
        '[]': {takes: [string]}
      .decimal: {takes: ['null', string], choices: [., ',']}
      .date_order: {takes: ['null', string], choices: [dmy, mdy]}
      .sheet: {takes: ['null', string]}
      .model: {takes: [string], most: 100, least: 1, required: true}
      .version: {takes: [string], default: live, most: 32, least: 1}
      .dataset: {takes: ['null', string], most: 200}
      .dataset_version: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .file: {takes: ['null', string], most: 255}
      .keep:
        takes: [array]
        most: 2000
        '[]': {takes: [string]}
      .intervals: {takes: [boolean], default: false}
      .values: {takes: [object]}
      .cpus: {takes: [number], default: 1, most: 1000.0, least: 0.1}
      .memory_mb: {takes: [integer, 'null'], most: 2147483647.0, least: 1.0}
      .cluster: {takes: ['null', string], most: 100}
      .priority: {takes: ['null', string], choices: [low, normal, high]}
      .cron: {takes: [string], most: 200, required: true}
      .timezone: {takes: [string], default: UTC}
      .retain: {takes: [integer], default: 30, most: 10000.0, least: 1.0}
    required: true
  answer 201: &id096
    application/json: *id095
DELETE /api/v1/workspaces/{workspace}/timetables/{timetable}:
  answer 204: {}
POST /api/v1/workspaces/{workspace}/timetables/{timetable}/pause: &id097
  answer 200: *id096
POST /api/v1/workspaces/{workspace}/timetables/{timetable}/resume: *id097
GET /api/v1/workspaces/{workspace}/scenes/{name}/gate:
  answer 200:
    application/json:
      is: [object]
      .policy: &id098
        is: [object]
        .significance: {is: [number]}
        .floors:
          is: [array]
          '[]':
            is: [object]
            .column: {is: [string]}
            .value: {is: ['null', string]}
            .limit: {is: [number]}
        .latency_ms: {is: [number]}
        .approval: {is: [boolean]}
        .calls: {is: [integer]}
        .truths: {is: [integer]}
        .canary_percent: {is: [number]}
        .errors_percent: {is: [number]}
        .stage_s: {is: [number]}
        .watch_s: {is: [number]}
        .unproven: {is: [string], gives: [go-on, roll-back]}
      .rollout:
        is: ['null', object]
        .version: {is: [integer]}
        .previous: {is: [integer, 'null']}
        .state: {is: [string], gives: [waiting, shadow, canary, full, done, rolled-back, rejected, ended]}
        .reason: {is: [string]}
        .evidence: &id099
          is: [object]
          .rival: {is: [integer, 'null']}
          .test:
            is: ['null', object]
            .metric: {is: [string]}
            .ours: {is: [number]}
            .theirs: {is: [number]}
            .gain: {is: [number]}
            .error: {is: ['null', number]}
            .p_better: {is: [number]}
            .p_worse: {is: [number]}
            .rows: {is: [integer]}
            .blocks: {is: [integer]}
          .level: {is: ['null', number]}
          .logged_rows: {is: [integer, 'null']}
          .floors:
            is: [array]
            '[]':
              is: [object]
              .column: {is: [string]}
              .value: {is: ['null', string]}
              .limit: {is: [number]}
              .metric: {is: [string]}
              .rows: {is: [integer]}
              .found: {is: ['null', number]}
              .holds: {is: [boolean]}
          .latency_ms: {is: ['null', number]}
          .stand_in:
            is: ['null', object]
            .replaces: {is: [integer, 'null']}
            .metric: {is: ['null', string]}
            .lost: {is: ['null', number]}
            .limit: {is: [number]}
            .misses:
              is: [array]
              '[]': {is: [string]}
          .calls:
            is: ['null', object]
            .calls: {is: [integer]}
            .failed: {is: [integer]}
          .rival_calls:
            is: ['null', object]
            .calls: {is: [integer]}
            .failed: {is: [integer]}
          .truths: {is: [integer, 'null']}
          .uncompared: {is: [integer, 'null']}
          .problem: {is: ['null', string]}
          .comment: {is: ['null', string]}
          .policy:
            is: ['null', object]
            .significance: {is: [number]}
            .floors:
              is: [array]
              '[]':
                is: [object]
                .column: {is: [string]}
                .value: {is: ['null', string]}
                .limit: {is: [number]}
            .latency_ms: {is: [number]}
            .approval: {is: [boolean]}
            .calls: {is: [integer]}
            .truths: {is: [integer]}
            .canary_percent: {is: [number]}
            .errors_percent: {is: [number]}
            .stage_s: {is: [number]}
            .watch_s: {is: [number]}
            .unproven: {is: [string], gives: [go-on, roll-back]}
        .created_at: {is: [string]}
        .ended_at: {is: ['null', string]}
PATCH /api/v1/workspaces/{workspace}/scenes/{name}/gate/policy:
  body:
    application/json:
      takes: [object]
      .significance: {takes: [number], default: 0.04, most: 0.5, least: 0.001}
      .floors:
        takes: [array]
        most: 50
        '[]':
          takes: [object]
          .column: {takes: [string], most: 200, least: 1, required: true}
          .value: {takes: ['null', string], most: 200, least: 1}
          .limit: {takes: [number], required: true}
      .latency_ms: {takes: [number], default: 0, most: 60000.0, least: 0.0}
      .approval: {takes: [boolean], default: false}
      .calls: {takes: [integer], default: 200, most: 1000000000.0, least: 0.0}
      .truths: {takes: [integer], default: 50, most: 1000000.0, least: 0.0}
      .canary_percent: {takes: [number], default: 10, most: 100.0, least: 5.0e-324}
      .errors_percent: {takes: [number], default: 1, most: 99.99999999999999, least: 0.0}
      .stage_s: {takes: [number], default: 3600, most: 31536000.0, least: 0.0}
      .watch_s: {takes: [number], default: 86400, most: 31536000.0, least: 0.0}
      .unproven: {takes: [string], default: go-on, choices: [go-on, roll-back]}
    required: true
  answer 200:
    application/json: *id098
GET /api/v1/workspaces/{workspace}/scenes/{name}/gate/decisions:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  query version: {takes: [integer, 'null'], most: 2147483647, least: 1}
  query kind: {takes: ['null', string], choices: [gate, approval, rollout, loop]}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]':
          is: [object]
          .id: {is: [integer]}
          .created_at: {is: [string]}
          .created_by: {is: [string]}
          .kind: {is: [string], gives: [gate, approval, rollout, loop]}
          .outcome: {is: [string]}
          .version: {is: [integer, 'null']}
          .reason: {is: [string]}
          .evidence: {is: [object]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/scenes/{name}/gate/versions/{number}/approve: &id100
  body:
    application/json:
      takes: [object]
      .comment: {takes: [string], default: '', most: 2000}
    required: true
  answer 200:
    application/json:
      is: [object]
      .version: {is: [integer]}
      .previous: {is: [integer, 'null']}
      .state: {is: [string], gives: [waiting, shadow, canary, full, done, rolled-back, rejected, ended]}
      .reason: {is: [string]}
      .evidence: *id099
      .created_at: {is: [string]}
      .ended_at: {is: ['null', string]}
POST /api/v1/workspaces/{workspace}/scenes/{name}/gate/versions/{number}/reject: *id100
GET /api/v1/workspaces/{workspace}/models/{name}/versions/{version}/package:
  query format: {takes: [string], default: mlflow, choices: [wheel, bento, mlflow]}
  answer 200: {}
GET /api/v1/workspaces/{workspace}/listings/{name}/package:
  query format: {takes: [string], default: mlflow, choices: [wheel, bento, mlflow]}
  answer 200: {}
GET /api/v1/workspaces/{workspace}/listings/{name}/release:
  answer 200:
    application/json:
      is: [object]
      .live_version: {is: [integer]}
      .versions:
        is: [object]
        '{}': {is: [object]}
      .canary:
        is: [object]
        '{}': {is: [number]}
      .aliases:
        is: [object]
        '{}': {is: [integer]}
GET /api/v1/workspaces/{workspace}/listings/{name}/release/{version}/{file}:
  answer 200: {}
GET /api/v1/workspaces/{workspace}/scenes/{name}/loop:
  answer 200: &id101
    application/json:
      is: [object]
      .settings:
        is: [object]
        .mode: {is: [string], gives: ['off', ask, automatic]}
        .on:
          is: [array]
          '[]': {is: [string], gives: [drift, accuracy, data]}
        .cron: {is: ['null', string]}
        .timezone: {is: [string]}
        .cool_down_hours: {is: [number]}
        .labels: {is: [integer]}
        .votes: {is: [integer]}
        .label_hours: {is: [number]}
        .budget: {is: ['null', number]}
      .dataset: {is: ['null', string]}
      .cycle:
        is: ['null', object]
        .id: {is: [integer]}
        .trigger: {is: [string], gives: [drift, accuracy, data, timetable, person]}
        .state: {is: [string], gives: [asking, gathering, labelling, training, rolling-out, promoted, not-promoted, rolled-back, skipped, stopped, failed]}
        .reason: {is: [string]}
        .assignment: {is: [integer, 'null']}
        .training: {is: [integer, 'null']}
        .version: {is: [integer, 'null']}
        .created_at: {is: [string]}
        .ended_at: {is: ['null', string]}
      .woken_by: {is: ['null', string], gives: [drift, accuracy, data, timetable, person]}
      .resting_until: {is: ['null', string]}
      .url: {is: ['null', string]}
PATCH /api/v1/workspaces/{workspace}/scenes/{name}/loop:
  body:
    application/json:
      takes: [object]
      .mode: {takes: [string], default: 'off', choices: ['off', ask, automatic]}
      .on:
        takes: [array]
        default: [drift, accuracy, data]
        most: 3
        '[]': {takes: [string], choices: [drift, accuracy, data]}
      .cron: {takes: ['null', string], most: 200}
      .timezone: {takes: [string], default: UTC}
      .cool_down_hours: {takes: [number], default: 24, most: 8760.0, least: 0.0}
      .labels: {takes: [integer], default: 100, most: 5000.0, least: 0.0}
      .votes: {takes: [integer], default: 1, most: 50.0, least: 1.0}
      .label_hours: {takes: [number], default: 72, most: 8760.0, least: 5.0e-324}
      .budget: {takes: ['null', number], most: 604800.0, least: 1.0}
    required: true
  answer 200: *id101
GET /api/v1/workspaces/{workspace}/scenes/{name}/loop/cycles:
  query page: {takes: [integer], default: 1, most: 1000000, least: 1}
  query page_size: {takes: [integer], default: 25, most: 200, least: 1}
  answer 200:
    application/json:
      is: [object]
      .items:
        is: [array]
        '[]': &id102
          is: [object]
          .id: {is: [integer]}
          .trigger: {is: [string], gives: [drift, accuracy, data, timetable, person]}
          .state: {is: [string], gives: [asking, gathering, labelling, training, rolling-out, promoted, not-promoted, rolled-back, skipped, stopped, failed]}
          .reason: {is: [string]}
          .assignment: {is: [integer, 'null']}
          .training: {is: [integer, 'null']}
          .version: {is: [integer, 'null']}
          .created_at: {is: [string]}
          .ended_at: {is: ['null', string]}
      .total: {is: [integer]}
      .page: {is: [integer]}
      .page_size: {is: [integer]}
POST /api/v1/workspaces/{workspace}/scenes/{name}/loop/start: &id103
  answer 200:
    application/json: *id102
POST /api/v1/workspaces/{workspace}/scenes/{name}/loop/stop: *id103
