const roundedSumWhere = (condition) => `ROUND(SUM(IF(${condition}, Revenue, 0)), 2)`;

// The published definition: sales only, and the days that are in both files counted twice.
const published = roundedSumWhere("Revenue > 0");
const exOverlap = roundedSumWhere("Revenue > 0 AND NOT IsOverlap");

module.exports = { published, exOverlap };
