// Copies of this data go by two sets of headers, and spell their dates in many ways.
// Some keep a byte order mark, misread by the program that saved them, as part of the first.
const fields = {
  Invoice: { type: "STRING", headers: ["InvoiceNo", "InvoiceNumber", "ï»¿Invoice", "ï»¿InvoiceNo"] },
  StockCode: "STRING",
  Description: "STRING",
  Quantity: "INT64",
  InvoiceDate: "STRING",
  Price: { type: "FLOAT64", headers: ["UnitPrice"] },
  CustomerID: "STRING",
  Country: "STRING",
  InvoicedAt: { type: "DATETIME", headers: ["InvoiceDate"] },
};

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
    otherColumns: "skip",
    encoding: encoding || undefined,
    encodingHint:
      "Set the var encoding to the one that the files were saved in. For Excel in Britain, that is --vars=encoding=windows-1252.",
    dateOrder: dateOrder || undefined,
    dateOrderHint: "Set the var dateOrder: --vars=dateOrder=DMY if the day is first, or MDY if the month is.",
  };
}

/** What R, pandas, databases and spreadsheets write in a gap. */
const GAP = String.raw`NA|NULL|null|NaN|nan|None|<NA>|#N/A|\\N`;
const LONGEST_GAP = 4;
const ID_DIGITS = 5;

// In both, the test of length spares nearly every row the pattern.

const description = `CASE
  WHEN BYTE_LENGTH(Description) > ${LONGEST_GAP} THEN Description
  WHEN NOT REGEXP_CONTAINS(Description, r'^(${GAP})$') THEN Description
END`;

/** A column of ids with gaps is often saved as floats, such as 17850.0. */
const customerId = `CASE
  WHEN BYTE_LENGTH(CustomerID) = ${ID_DIGITS} THEN CustomerID
  ELSE NULLIF(REGEXP_REPLACE(TRIM(CustomerID), r'^(${GAP})$|[.,]0+$', ''), '')
END`;

module.exports = { source, description, customerId };
