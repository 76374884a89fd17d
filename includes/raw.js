// Copies of this data go by two sets of headers, and spell their dates in many ways.
const fields = {
  Invoice: { type: "STRING", headers: ["InvoiceNo", "InvoiceNumber"] },
  StockCode: "STRING",
  Description: "STRING",
  Quantity: "INT64",
  InvoiceDate: "STRING",
  Price: { type: "FLOAT64", headers: ["UnitPrice"] },
  CustomerID: "STRING",
  Country: "STRING",
  InvoicedAt: { type: "DATETIME", headers: ["InvoiceDate"] },
};

// What R, pandas, databases and spreadsheets write for a missing value.
const nullMarkers = ["NA", "NULL", "null", "NaN", "nan", "None", "<NA>", "#N/A", "\\N"];

const { dataDir, dateOrder, encoding } = dataform.projectConfig.vars;
const folder = dataDir || "data";

/** How to load the lines of two years: from their CSV file, or else from their sheet of the published workbook. */
function source(firstYear, secondYear) {
  return {
    from: `${folder}/retail_${firstYear}_${secondYear}.csv{,.gz}`,
    orFrom: `${folder}/online_retail_II.xlsx`,
    sheet: `Year ${firstYear}-${secondYear}`,
    sample: !dataDir,
    fields,
    nullMarkers,
    otherColumns: "skip",
    encoding: encoding || undefined,
    encodingHint: "Set the var encoding to the one that the files were saved in. For Excel in Britain, that is --vars=encoding=windows-1252.",
    dateOrder: dateOrder || undefined,
    dateOrderHint: "Set the var dateOrder: --vars=dateOrder=DMY if the day is first, or MDY if the month is.",
  };
}

module.exports = { source };
