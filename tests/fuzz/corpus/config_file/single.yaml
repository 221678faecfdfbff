singleServerConfig:
  address: "redis://:x@${HOST:-localhost}:6379/1"
  password: x
  timeout: 3_000
  connectionPoolSize: ${POOL:${SIZE:8}}
  retryDelay: !<org.redisson.config.EqualJitterDelay> {baseDelay: PT0.5S, maxDelay: P1DT1H1M}
  sslTruststore: file:///ca.pem
  sslProtocols: [TLSv1.3]
nameMapper: !<org.redisson.config.PrefixNameMapper> {prefix: 'a:'}
codec: !<org.redisson.codec.Kryo5Codec> {}
