defaultProject: outdoor-shop
defaultLocation: US
defaultDataset: curated
defaultAssertionDataset: checks
vars:
  # The folder of the real files. Empty means the synthetic sample in data/.
  dataDir: ""
  # The most of one product that a till line can plausibly sell or refund.
  maxQuantity: "100"
