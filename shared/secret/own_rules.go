package secret

// ownRules add what conversations hold and repositories seldom do. They are in gitleaks' format.
const ownRules = `
# An agent's own record of which turn a line belongs to.
[allowlist]
regexTarget = "match"
regexes = ['''^turnAttributionKey\W+[0-9a-f-]{36}\W*$''']

[[rules]]
id = "commander-token"
regex = '''cmdr_[a-z2-7]{52}'''

[[rules]]
id = "commander-link"
regex = '''(?:/api/shared/|/api/transcripts/downloads/|#code=)([a-z2-7]{26})\b'''

[[rules]]
id = "anthropic-token"
regex = '''\bsk-ant-[a-z]{3,5}\d\d-[\w-]{32,}'''
entropy = 3

[[rules]]
id = "model-api-key"
regex = '''\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})'''
entropy = 3

[[rules]]
id = "aws-amazon-bedrock-api-key-short-lived"
regex = '''bedrock-api-key-[A-Za-z0-9+/]{40,}={0,2}'''

# The start of a key whose end was cut off, and the end of one whose start was.
[[rules]]
id = "private-key"
regex = '''-----BEGIN[ A-Z0-9_-]{0,100}PRIVATE KEY(?: BLOCK)?-----(?s:.){0,120}?[A-Za-z0-9+/]{40,}(?:[^A-Za-z]{1,16}[A-Za-z0-9+/]{16,}=*)*'''

[[rules]]
id = "private-key"
regex = '''(?:[A-Za-z0-9+/]{60,}[^A-Za-z]{1,16})+(?:[A-Za-z0-9+/=]+[^A-Za-z]{1,16}){0,2}-----END[ A-Z0-9_-]{0,100}PRIVATE KEY(?: BLOCK)?-----'''
keywords = ["private key-----", "private key block-----"]

[[rules]]
id = "url-password"
regex = '''://[^\s:/@"'<>]{0,100}:([^\s/"'<>]{4,200})@[\w\[]'''
[[rules.allowlists]]
regexes = ['''(?i)^(?:pass(?:word|wd)?|secret|token|postgres|\[.*\]|\$.*|\{.*\})$''']

[[rules]]
id = "authorization-header"
regex = '''(?i)authorization["']?[ \t]*[:=,][ \t]*["']?(?:bearer|basic|token)[ \t]+([\w.~+/-]{12,}=*)'''
entropy = 3
[[rules.allowlists]]
regexes = ['''^(?:[a-z_.-]+|[A-Z_.-]+)$''']

[[rules]]
id = "password"
regex = '''(?i)(?:password|passwd|passphrase)["']?[ \t]*[:=][ \t]*["']?([^\s"'\x60,;<>(){}\[\]]{8,100})(?:[\s"'\x60,;]|$)'''
entropy = 2.5
[[rules.allowlists]]
regexes = ['''^[^0-9]*$''', '''^[$/.~]''']

# In a variable with a shorter name, such as DB_PASS or MYSQL_PWD, or on a command line.
[[rules]]
id = "password"
regex = '''(?:_(?:PASS|PWD|PW)["']?[ \t]*[:=][ \t]*|--password[ \t]+|sshpass -p[ \t]*|(?:mysql|mariadb)\w*(?: [^\s|;&]+){0,12}? -p)["']?([^\s"'\x60,;<>(){}\[\]]{8,100})(?:[\s"'\x60,;]|$)'''
entropy = 2.5
[[rules.allowlists]]
regexes = ['''^[^0-9]*$''', '''^[$/.~-]''', '''^[0-9:.]*$''']

[[rules]]
id = "session-cookie"
regex = '''(?i)cookie["']?:[ \t]*["']?(?:[^\s;"']+; ?){0,20}?[\w.-]*(?:sess|sid|auth|token|jwt)[\w.-]*=([^\s;"']{16,})'''
entropy = 3
`
