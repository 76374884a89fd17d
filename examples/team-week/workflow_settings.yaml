defaultProject: example-project
defaultDataset: shop
defaultAssertionDataset: shop_checks
defaultLocation: EU
