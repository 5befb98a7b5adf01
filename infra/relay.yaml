AWSTemplateFormatVersion: "2010-09-09"
Description: One Commander node behind TLS. Make a stack for each node. Deleting one keeps its disks. See docs/run-on-aws.md.

Parameters:
  NetworkStack:
    Type: String
    Default: commander-network
  DatabaseStack:
    Type: String
    Default: commander-database
  ApiStack:
    Type: String
    Default: commander
    Description: The stack made from template.yaml.
  DomainName:
    Type: String
    AllowedPattern: "[a-z0-9.-]+"
    Description: The node's host name, such as commander.example.com. The node is named after the stack.
  HostedZoneId:
    Type: AWS::Route53::HostedZone::Id
    Description: The public zone of DomainName, for its record and its certificate.
  AllowedOrigins:
    Type: String
    Default: ""
    AllowedPattern: "[A-Za-z0-9.,:/-]*"
    Description: The other nodes' URLs, with commas between. Their consoles may open sockets here.
  AllowedCidr:
    Type: String
    Default: 0.0.0.0/0
    Description: Where people connect from.
  ReleaseUrl:
    Type: String
    AllowedPattern: "https://[^']+"
    Description: The linux-arm64 archive from `make dist`. A presigned S3 URL will do.
  ReleaseSha256:
    Type: String
    AllowedPattern: "[0-9a-f]{64}"
  ImageId:
    Type: AWS::EC2::Image::Id
    Description: Amazon Linux 2023 for arm64. It is not looked up, because a newer image would replace the host.
  InstanceType:
    Type: String
    Default: t4g.large
  DiskGiB:
    Type: Number
    Default: 100
    Description: The size of the node's home, which has its data and repositories. It can be raised later.

Resources:
  Certificate:
    Type: AWS::CertificateManager::Certificate
    Properties:
      DomainName: !Ref DomainName
      ValidationMethod: DNS
      DomainValidationOptions:
        - DomainName: !Ref DomainName
          HostedZoneId: !Ref HostedZoneId

  Record:
    Type: AWS::Route53::RecordSet
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      AliasTarget:
        DNSName: !GetAtt Balancer.DNSName
        HostedZoneId: !GetAtt Balancer.CanonicalHostedZoneID

  BalancerGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: HTTPS from people and from the functions
      VpcId:
        Fn::ImportValue: !Sub ${NetworkStack}-Vpc
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: !Ref AllowedCidr}
        - IpProtocol: tcp
          FromPort: 443
          ToPort: 443
          CidrIp: !Sub
            - ${Nat}/32
            - Nat:
                Fn::ImportValue: !Sub ${NetworkStack}-NatAddress

  Balancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      SecurityGroups: [!Ref BalancerGroup]
      Subnets:
        - Fn::ImportValue: !Sub ${NetworkStack}-PublicSubnetA
        - Fn::ImportValue: !Sub ${NetworkStack}-PublicSubnetB
      LoadBalancerAttributes:
        - {Key: routing.http.drop_invalid_header_fields.enabled, Value: "true"}

  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref Balancer
      Port: 443
      Protocol: HTTPS
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
      Certificates:
        - CertificateArn: !Ref Certificate
      DefaultActions:
        - {Type: forward, TargetGroupArn: !Ref Target}

  # With its only target unhealthy, as when Postgres is away, a balancer still forwards: terminals carry on.
  Target:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId:
        Fn::ImportValue: !Sub ${NetworkStack}-Vpc
      Protocol: HTTP
      Port: 7420
      HealthCheckPath: /healthz
      Targets:
        - Id: !Ref Host

  HostGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: A Commander node, from its load balancer
      VpcId:
        Fn::ImportValue: !Sub ${NetworkStack}-Vpc
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 7420, ToPort: 7420, SourceSecurityGroupId: !Ref BalancerGroup}

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: ec2.amazonaws.com}
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonSSMManagedInstanceCore
        - Fn::ImportValue: !Sub ${ApiStack}-NodePolicy
      Policies:
        - PolicyName: ReadDatabaseSecret
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource:
                  Fn::ImportValue: !Sub ${DatabaseStack}-Secret

  Profile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref Role]

  # Not one of the host's own disks, because a new size for those would replace the host.
  Disk:
    Type: AWS::EC2::Volume
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      AvailabilityZone: !Select [0, !GetAZs ""] # that of PrivateSubnetA
      VolumeType: gp3
      Size: !Ref DiskGiB
      Encrypted: true
      Tags:
        - {Key: Name, Value: !Ref AWS::StackName}

  Host:
    Type: AWS::EC2::Instance
    CreationPolicy:
      ResourceSignal:
        Timeout: PT15M
    Properties:
      ImageId: !Ref ImageId
      InstanceType: !Ref InstanceType
      IamInstanceProfile: !Ref Profile
      SubnetId:
        Fn::ImportValue: !Sub ${NetworkStack}-PrivateSubnetA
      SecurityGroupIds:
        - !Ref HostGroup
        - Fn::ImportValue: !Sub ${NetworkStack}-ClientGroup
      BlockDeviceMappings: # any change here replaces the host
        - DeviceName: /dev/xvda
          Ebs: {VolumeType: gp3, VolumeSize: 100, Encrypted: true, DeleteOnTermination: false}
      Volumes:
        - {Device: /dev/sdf, VolumeId: !Ref Disk}
      Tags:
        - {Key: Name, Value: !Ref AWS::StackName}
      UserData:
        Fn::Base64: !Sub
          - |
            #!/bin/bash
            set -euo pipefail
            trap '/opt/aws/bin/cfn-signal -e $? --stack ${AWS::StackName} --resource Host --region ${AWS::Region}' EXIT
            retry() {
              for _ in {1..60}; do
                "$@" && return
                sleep 5
              done
              return 1
            }
            # At the first boot, Systems Manager's update of its agent may hold the RPM lock.
            retry dnf install -qy aws-cfn-bootstrap git jq
            curl -fsSL -o /tmp/commander.tar.gz '${ReleaseUrl}'
            echo '${ReleaseSha256}  /tmp/commander.tar.gz' | sha256sum -c
            tar -xzf /tmp/commander.tar.gz -C /usr/local/bin --strip-components=1 --no-same-owner --wildcards '*/commander'
            curl -fsSL -o /etc/pki/rds.pem https://truststore.pki.rds.amazonaws.com/global/global-bundle.pem

            # The disk is attached while the host boots.
            volume=${Disk}
            disk=/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${!volume/-/}
            retry test -b "$disk"
            blkid "$disk" || mkfs.xfs -q "$disk"
            mkdir /home/commander
            echo "$disk /home/commander xfs defaults,nofail,x-systemd.growfs 0 0" >>/etc/fstab
            systemctl daemon-reload
            mount /home/commander
            useradd --no-create-home commander
            cp -rnT /etc/skel /home/commander
            chown -R commander: /home/commander
            chmod 700 /home/commander

            # The password is read at each start, and is in no file.
            cat >/usr/local/bin/commander-node <<'END'
            #!/bin/bash
            set -euo pipefail
            export AWS_REGION=${AWS::Region} COMMANDER_BLOB_URL=${BlobUrl} COMMANDER_DATABASE_URL
            COMMANDER_DATABASE_URL=$(aws secretsmanager get-secret-value --secret-id ${Secret} --query SecretString --output text |
              jq -r '"postgres://\(.username):\(.password|@uri)@\(.host):\(.port)/\(.dbname)?sslmode=verify-full&sslrootcert=/etc/pki/rds.pem"')
            exec /usr/local/bin/commander "$@"
            END
            chmod 755 /usr/local/bin/commander-node

            cat >/etc/commander.env <<'END'
            COMMANDER_NODE=${AWS::StackName}
            COMMANDER_LISTEN=0.0.0.0:7420
            COMMANDER_PUBLIC_URL=https://${DomainName}
            COMMANDER_API_URL=${ApiUrl}
            COMMANDER_ALLOW_ORIGIN=${AllowedOrigins}
            COMMANDER_SWEEP_EVERY=0
            PATH=/home/commander/.local/bin:/usr/local/bin:/usr/bin
            LANG=C.UTF-8
            END

            cat >/etc/systemd/system/commander.service <<'END'
            [Unit]
            Description=Commander
            Wants=network-online.target
            After=network-online.target
            RequiresMountsFor=/home/commander
            [Service]
            User=commander
            EnvironmentFile=/etc/commander.env
            ExecStart=/usr/local/bin/commander-node serve
            # Commander ends its own sessions, and the agents' daemons are meant to outlive it.
            KillMode=process
            # When the kernel kills an agent's tool for want of memory, the other sessions carry on.
            OOMPolicy=continue
            Restart=always
            RestartSec=5
            [Install]
            WantedBy=multi-user.target
            END
            systemctl enable --now commander
            curl -fsS --retry 60 --retry-delay 2 --retry-all-errors http://127.0.0.1:7420/healthz
          - Secret:
              Fn::ImportValue: !Sub ${DatabaseStack}-Secret
            BlobUrl:
              Fn::ImportValue: !Sub ${ApiStack}-BlobUrl
            ApiUrl:
              Fn::ImportValue: !Sub ${ApiStack}-ApiUrl

Outputs:
  Url:
    Value: !Sub https://${DomainName}
  InstanceId:
    Description: For `aws ssm start-session --target`.
    Value: !Ref Host
