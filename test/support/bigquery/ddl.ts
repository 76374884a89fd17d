const MILLISECONDS_A_DAY = 86_400_000;

/** The partitioning and clustering that a CREATE statement asks for, as the API gives them. */
export function layoutOf({ partitionBy, clusterBy = [] }) {
  const nameOf = (node) => node?.parts?.[0].name;
  const clustering = clusterBy.length > 0 && { clustering: { fields: clusterBy.map(nameOf) } };
  if (!partitionBy) return { ...clustering };
  const [column, unit] = partitionBy.args?.map(({ value }) => value) ?? [partitionBy];
  const field = nameOf(column);
  if (nameOf(partitionBy.name)?.toUpperCase() !== "RANGE_BUCKET") {
    return { ...clustering, timePartitioning: { type: nameOf(unit)?.toUpperCase() ?? "DAY", field } };
  }
  const [start, end, interval = "1"] = unit.args.map(({ value }) => String(value.value));
  return { ...clustering, rangePartitioning: { field, range: { start, end, interval } } };
}

export function layoutText({ timePartitioning, rangePartitioning, clustering }) {
  return JSON.stringify([timePartitioning?.type, timePartitioning?.field, rangePartitioning, clustering?.fields]);
}

const SETTINGS = {
  description: (description) => ({ description }),
  friendly_name: (friendlyName) => ({ friendlyName }),
  default_rounding_mode: (defaultRoundingMode) => ({ defaultRoundingMode }),
  labels: (pairs) => ({ labels: Object.fromEntries(pairs) }),
  expiration_timestamp: (micros) => ({ expirationTime: micros && String(micros / 1000n) }),
  tags: (pairs) => ({ resourceTags: Object.fromEntries(pairs) }),
  require_partition_filter: (requirePartitionFilter) => ({ requirePartitionFilter }),
  partition_expiration_days: (days) => ({
    timePartitioning: { expirationMs: days && String(Number(days) * MILLISECONDS_A_DAY) },
  }),
};

/** BigQuery reports a key with its version. */
export const encryptionWith = (key) => key && { kmsKeyName: `${key}/cryptoKeyVersions/1` };

/** The values of the options that no patch can set, which must be literals. */
export function unpatchable(options) {
  const others = options.filter(({ name }) => !SETTINGS[name.name.toLowerCase()]);
  return Object.fromEntries(others.map(({ name, value }) => [name.name.toLowerCase(), value.value]));
}

/** An OPTIONS list, as a patch. */
export async function settingsFrom(options, text, catalog) {
  const settings = {};
  for (const { name, value } of options) {
    const toSetting = SETTINGS[name.name.toLowerCase()];
    if (!toSetting) continue;
    const { rows } = await catalog.sql(`SELECT ${text.slice(value.range.start, value.range.end)}`);
    Object.assign(settings, toSetting(rows[0][0]));
  }
  return settings;
}
