defaultProject: detleng
defaultLocation: EU
defaultDataset: detleng_retail
defaultAssertionDataset: detleng_retail_assertions
vars:
  # The folder with retail_2009_2010.csv and retail_2010_2011.csv, or else with online_retail_II.xlsx.
  # If it is empty, local runs load the synthetic sample in data/, and runs on BigQuery stop.
  dataDir: ""
  # DMY or MDY, for files whose dates do not show whether the day or the month comes first.
  dateOrder: ""
  # Such as windows-1252, for files that are not UTF-8.
  encoding: ""
  # What the assertions allow.
  firstDate: "2009-12-01"
  lastDate: "2011-12-09"
  maxGuestShare: "0.4"
  maxReturnShare: "0.1"
  maxRoundingPerRow: "0.005"
