AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Commander's API, exports, scheduled sweep and transcript bucket. See docs/run-on-aws.md.

Parameters:
  NetworkStack:
    Type: String
    Default: commander-network
    Description: The stack made from infra/network.yaml.
  DatabaseStack:
    Type: String
    Default: commander-database
    Description: The stack made from infra/database.yaml.
  ConsoleUrl:
    Type: String
    AllowedPattern: https://[^/?#]+(/[^?#]*)?
    ConstraintDescription: must be a node's URL, such as https://commander.example.com
    Description: The node whose console sign-in links open. Its pages may call the API.
  AllowedOrigins:
    Type: String
    Default: ""
    Description: Other origins whose pages may call the API, such as the other nodes, with commas between.
  ApiConcurrency:
    Type: Number
    Default: 20
    MinValue: 2
    Description: The most requests served at once. Each instance holds up to two database connections.
  RequestsPerSecond:
    Type: Number
    Default: 100
  LogRetentionDays:
    Type: Number
    Default: 30
  AlarmEmail:
    Type: String
    Default: ""
    Description: Who hears of alarms. Others can subscribe to the AlarmTopic output.

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    CodeUri: .
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [arm64]
    MemorySize: 256
    VpcConfig:
      SecurityGroupIds:
        - Fn::ImportValue: !Sub ${NetworkStack}-ClientGroup
      SubnetIds:
        - Fn::ImportValue: !Sub ${NetworkStack}-PrivateSubnetA
        - Fn::ImportValue: !Sub ${NetworkStack}-PrivateSubnetB
    Environment:
      Variables:
        DATABASE_SECRET:
          Fn::ImportValue: !Sub ${DatabaseStack}-Secret
        # `sam local --env-vars` can set only the variables that are declared.
        DATABASE_URL: ""
        AWS_ENDPOINT_URL_S3: ""
        AWS_ENDPOINT_URL_LAMBDA: ""
        AWS_ENDPOINT_URL_SECRETS_MANAGER: ""

Resources:
  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: v1
      OpenApiVersion: 3.0.1 # or SAM adds a second stage, without the throttle
      EndpointConfiguration:
        Type: REGIONAL
      DisableExecuteApiEndpoint: false # the default; without it, cfn-lint does not transform the routes
      # Uploads are binary. This breaks the gateway's own preflight, so the function answers CORS.
      BinaryMediaTypes: ["*~1*"]
      MinimumCompressionSize: 1024
      # Without these a page cannot tell a throttle from a lost connection. Such a reply holds nothing of ours, so any
      # origin may read it.
      GatewayResponses:
        DEFAULT_4XX:
          ResponseParameters:
            Headers:
              Access-Control-Allow-Origin: "'*'"
              Access-Control-Allow-Headers: "'Authorization, Content-Type, Idempotency-Key'"
              Access-Control-Expose-Headers: "'Retry-After'"
          ResponseTemplates:
            application/json: '{"message":$context.error.messageString}'
        DEFAULT_5XX:
          ResponseParameters:
            Headers:
              Access-Control-Allow-Origin: "'*'"
              Access-Control-Allow-Headers: "'Authorization, Content-Type, Idempotency-Key'"
              Access-Control-Expose-Headers: "'Retry-After'"
          ResponseTemplates:
            application/json: '{"message":$context.error.messageString}'
      MethodSettings:
        - HttpMethod: "*"
          ResourcePath: /*
          ThrottlingRateLimit: !Ref RequestsPerSecond
          ThrottlingBurstLimit: !Ref RequestsPerSecond

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      MemorySize: 1024 # CPU comes with memory
      Timeout: 28
      ReservedConcurrentExecutions: !Ref ApiConcurrency
      LoggingConfig:
        LogGroup: !Ref ApiLogs
      Environment:
        Variables:
          BUCKET: !Ref Bucket
          EXPORT_FUNCTION: !Ref ExportFunction
          CONSOLE_URL: !Ref ConsoleUrl
          ALLOWED_ORIGINS: !Ref AllowedOrigins
      Policies:
        - !Ref ReadDatabaseSecret
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${Bucket}/transcripts/*
                - !Sub arn:${AWS::Partition}:s3:::${Bucket}/exports/*
            - Effect: Allow # for a purge
              Action: s3:DeleteObject
              Resource:
                - !Sub arn:${AWS::Partition}:s3:::${Bucket}/transcripts/*
                - !Sub arn:${AWS::Partition}:s3:::${Bucket}/exports/*
            - Effect: Allow # a purge rewrites the blob that a small conversation shares with others
              Action: s3:PutObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/transcripts/packs/*
            - Effect: Allow # without it, a missing object reads as a refusal
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt ExportFunction.Arn
      Events:
        Routes:
          Type: Api
          Properties:
            RestApiId: !Ref Api
            Path: /api/{proxy+}
            Method: ANY
        Health:
          Type: Api
          Properties:
            RestApiId: !Ref Api
            Path: /healthz
            Method: ANY

  ExportFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      Timeout: 900
      ReservedConcurrentExecutions: 4
      EventInvokeConfig: # the api function starts a lost job again
        MaximumRetryAttempts: 0
        MaximumEventAgeInSeconds: 900
      LoggingConfig:
        LogGroup: !Ref ExportLogs
      Environment:
        Variables:
          BUCKET: !Ref Bucket
          GOMEMLIMIT: 160MiB
      Policies:
        - !Ref ReadDatabaseSecret
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/transcripts/*
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}
            - Effect: Allow
              Action: [s3:PutObject, s3:AbortMultipartUpload]
              Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/exports/*

  SweepFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
    Properties:
      MemorySize: 128
      Timeout: 45
      ReservedConcurrentExecutions: 2
      EventInvokeConfig: # the next minute's event is the retry
        MaximumRetryAttempts: 0
        MaximumEventAgeInSeconds: 60
      LoggingConfig:
        LogGroup: !Ref SweepLogs
      Policies:
        - !Ref ReadDatabaseSecret
      Events:
        EveryMinute:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: rate(1 minute)
            OmitName: true # or SAM gives it the same name in every stack

  ReadDatabaseSecret:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource:
              Fn::ImportValue: !Sub ${DatabaseStack}-Secret

  # For the role or user of each node, on AWS or elsewhere.
  NodePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:AbortMultipartUpload]
            Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/transcripts/*
          - Effect: Allow # for a purge
            Action: s3:DeleteObject
            Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/exports/*
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      LifecycleConfiguration:
        Rules:
          - Id: ExpireExports
            Status: Enabled
            Prefix: exports/
            ExpirationInDays: 1
          - Id: DropUnfinishedUploads
            Status: Enabled
            AbortIncompleteMultipartUpload:
              DaysAfterInitiation: 1

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${Bucket}
              - !Sub arn:${AWS::Partition}:s3:::${Bucket}/*
            Condition:
              Bool:
                aws:SecureTransport: "false"

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
  ExportLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
  SweepLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  AlarmTopic:
    Type: AWS::SNS::Topic
  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  # The gateway's 5XX count would also ring for a laptop that sleeps, so this counts our own failures.
  ApiFailures:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref ApiLogs
      FilterPattern: '{ $.level = "ERROR" }'
      MetricTransformations:
        - MetricNamespace: !Ref AWS::StackName
          MetricName: ApiFailures
          MetricValue: "1"
  ApiFailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests are failing. The log of the api function has the cause.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Ref AWS::StackName
      MetricName: ApiFailures
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 10
      TreatMissingData: notBreaching
  ApiCrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The api function cannot start, crashes or times out.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
  ApiThrottleAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests are being turned away. Raise ApiConcurrency.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 10
      TreatMissingData: notBreaching
  ExportAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An export failed.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref ExportFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
  SweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweep has failed, or not run, for ten minutes.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      TreatMissingData: breaching

Outputs:
  ApiUrl:
    Description: Each node's --api-url, and the command line's --server.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
    Export:
      Name: !Sub ${AWS::StackName}-ApiUrl
  BlobUrl:
    Description: Each node's --blob-url.
    Value: !Sub s3://${Bucket}
    Export:
      Name: !Sub ${AWS::StackName}-BlobUrl
  NodePolicy:
    Description: What a node may do in the bucket.
    Value: !Ref NodePolicy
    Export:
      Name: !Sub ${AWS::StackName}-NodePolicy
  AlarmTopic:
    Value: !Ref AlarmTopic
