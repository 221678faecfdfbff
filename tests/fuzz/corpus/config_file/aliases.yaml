common: &common {database: 1, password: x}
name: &name redis://a
redisson:
  config:
    masterSlaveServersConfig: {<<: [*common], masterAddress: *name, slaveAddresses: [*name]}
