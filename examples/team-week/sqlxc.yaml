defaultEnvironment: dev
environments:
  prod:
  dev:
    datasetSuffix: ${user}
    deferTo: prod
