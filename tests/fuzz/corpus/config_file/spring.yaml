#prod
redis: {host: a, url: "redis://${redis.host}:1"}
spring.redis:
  redisson:
    config: |
      sentinelServersConfig:
        masterName: m
        sentinelAddresses:
          - ${redis.url}
        natMapper: !<org.redisson.api.HostNatMapper> {hostsMap: {a: b}}
---
spring.config.activate.on-profile: [dev, prod]
redis.host: b
