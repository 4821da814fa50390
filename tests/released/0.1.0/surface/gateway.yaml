GET /healthz: {}
GET /livez: {}
GET /readyz: {}
GET /: {}
POST /invocations: {}
GET /metrics: {}
POST /reload: {}
GET /status: {}
GET /v2: {}
GET /v2/health/live: {}
GET /v2/health/ready: {}
GET /v1/models/churn: {}
POST /v1/models/churn/predict:
  body:
    application/json:
      takes: [object]
      .rows:
        takes: [array]
        '[]':
          takes: [object]
          .年龄: {takes: ['null', number], required: true}
          .plan: {takes: ['null', string], required: true}
          .shop: {takes: ['null', string], required: true}
          .joined: {takes: ['null', string], required: true}
          .comment: {takes: ['null', string], required: true}
        required: true
      .explain: {takes: [boolean], default: false}
    required: true
  answer 200:
    application/json:
      is: [object]
      .model: {is: [string]}
      .version: {is: [integer]}
      .request_id: {is: [string]}
      .predictions:
        is: [array]
        '[]':
          is: [object]
          .label: {is: [string], gives: ['007', leave, stay]}
          .probabilities:
            is: [object]
            '.007': {is: [number]}
            .leave: {is: [number]}
            .stay: {is: [number]}
          .explanation:
            is: [object]
            .baseline: {is: [number]}
            .contributions:
              is: [object]
              .年龄: {is: [number]}
              .plan: {is: [number]}
              .shop: {is: [number]}
              .joined: {is: [number]}
              .comment: {is: [number]}
POST /v1/models/churn/invocations: {}
GET /v1/models/churn/openapi.json: {}
POST /v1/models/churn/truth: {}
POST /v1/models/churn/shelf/events: {}
GET /v1/models/acme.churn: {}
POST /v1/models/acme.churn/predict: {}
POST /v1/models/acme.churn/invocations: {}
GET /v1/models/acme.churn/openapi.json: {}
POST /v1/models/acme.churn/truth: {}
POST /v1/models/acme.churn/shelf/events: {}
GET /v1/models/churn/versions/1: {}
POST /v1/models/churn/versions/1/predict: {}
POST /v1/models/churn/versions/1/invocations: {}
GET /v1/models/churn/versions/1/openapi.json: {}
POST /v1/models/churn/versions/1/truth: {}
POST /v1/models/churn/versions/1/shelf/events: {}
GET /v1/models/churn/versions/stable: {}
POST /v1/models/churn/versions/stable/predict: {}
POST /v1/models/churn/versions/stable/invocations: {}
GET /v1/models/churn/versions/stable/openapi.json: {}
POST /v1/models/churn/versions/stable/truth: {}
POST /v1/models/churn/versions/stable/shelf/events: {}
GET /v2/models/churn: {}
POST /v2/models/churn/infer: {}
GET /v2/models/churn/ready: {}
GET /v2/models/acme.churn: {}
POST /v2/models/acme.churn/infer: {}
GET /v2/models/acme.churn/ready: {}
GET /v2/models/churn/versions/1: {}
POST /v2/models/churn/versions/1/infer: {}
GET /v2/models/churn/versions/1/ready: {}
GET /v2/models/churn/versions/stable: {}
POST /v2/models/churn/versions/stable/infer: {}
GET /v2/models/churn/versions/stable/ready: {}
