AWSTemplateFormatVersion: "2010-09-09"
Description: Commander's Postgres. Deleting the stack leaves a snapshot and its password. See docs/run-on-aws.md.

Parameters:
  NetworkStack:
    Type: String
    Default: commander-network
  InstanceClass:
    Type: String
    Default: db.t4g.small
    Description: It must allow 10 connections for each node and 2 for each function instance.
  MultiAz:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]

Resources:
  Secret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Commander's database
      GenerateSecretString:
        SecretStringTemplate: '{"username": "commander", "dbname": "commander"}'
        GenerateStringKey: password
        PasswordLength: 40
        ExcludePunctuation: true # so that it goes into a URL as it is

  # Adds the host and port to the secret.
  SecretAttachment:
    Type: AWS::SecretsManager::SecretTargetAttachment
    Properties:
      SecretId: !Ref Secret
      TargetId: !Ref Database
      TargetType: AWS::RDS::DBInstance

  Subnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties:
      DBSubnetGroupDescription: Commander's private subnets
      SubnetIds:
        - Fn::ImportValue: !Sub ${NetworkStack}-PrivateSubnetA
        - Fn::ImportValue: !Sub ${NetworkStack}-PrivateSubnetB

  Group:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Commander database
      VpcId:
        Fn::ImportValue: !Sub ${NetworkStack}-Vpc
      SecurityGroupIngress:
        - IpProtocol: tcp
          FromPort: 5432
          ToPort: 5432
          SourceSecurityGroupId:
            Fn::ImportValue: !Sub ${NetworkStack}-ClientGroup

  Settings:
    Type: AWS::RDS::DBParameterGroup
    Properties:
      Description: Commander
      Family: postgres17
      Parameters:
        rds.force_ssl: "1"
        jit: "0"
        random_page_cost: "1.1"
        # Statements and error details hold transcript text.
        log_min_error_statement: panic
        log_error_verbosity: terse

  Database:
    Type: AWS::RDS::DBInstance
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Metadata:
      cfn-lint:
        config:
          ignore_checks: [W3691] # it knows only full versions; given a major one, RDS picks a current minor
    Properties:
      Engine: postgres
      EngineVersion: "17"
      DBInstanceClass: !Ref InstanceClass
      DBName: commander
      MasterUsername: commander
      MasterUserPassword: !Sub "{{resolve:secretsmanager:${Secret}:SecretString:password}}"
      DBParameterGroupName: !Ref Settings
      DBSubnetGroupName: !Ref Subnets
      VPCSecurityGroups: [!Ref Group]
      PubliclyAccessible: false
      MultiAZ: !Ref MultiAz
      StorageType: gp3
      StorageEncrypted: true
      AllocatedStorage: "20"
      MaxAllocatedStorage: 1000
      BackupRetentionPeriod: 7
      DeleteAutomatedBackups: false

Outputs:
  Secret:
    Value: !Ref SecretAttachment
    Export:
      Name: !Sub ${AWS::StackName}-Secret
  Host:
    Value: !GetAtt Database.Endpoint.Address
