// The table of events that Google Analytics 4 exports to BigQuery each day, after Google's "BigQuery Export schema"
// (support.google.com/analytics/answer/7029846). Google adds fields now and then, so SQL may name more than these.
//
// Where exported tables differ from that page, this follows the tables. `device.is_limited_ad_tracking` is a STRING in
// them, not a BOOL, and they have fields that the page has left out, such as `app_info.install_store`.

import { arrayOf, BOOL, FLOAT64, INT64, STRING, structOf, type Field, type SqlType } from "../../base/types.js";
import { TABLE_SUFFIX } from "../../googlesql/analysis/wildcard.js";
import { COMPACT_DATE } from "./constants.js";
import type { Constant, Facts, Slot } from "./facts.js";
import type { Source } from "./tables.js";
import type { TypeSolver } from "./type-variable.js";

/** Fields of one type, from their names with spaces between. */
const of = (type: SqlType, names: string): Field[] =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => ({ name, type }));
const record = (name: string, ...fields: Field[][]): Field[] => of(structOf(fields.flat()), name);
const repeated = (name: string, ...fields: Field[][]): Field[] => of(arrayOf(structOf(fields.flat())), name);

const parameters = (name: string, ...more: Field[][]): Field[] =>
  repeated(
    name,
    of(STRING, "key"),
    record(
      "value",
      of(STRING, "string_value"),
      of(INT64, "int_value"),
      of(FLOAT64, "float_value double_value"),
      ...more,
    ),
  );

const EVENTS: readonly Field[] = [
  of(STRING, "event_date"),
  of(INT64, "event_timestamp"),
  of(STRING, "event_name"),
  parameters("event_params"),
  of(INT64, "event_previous_timestamp"),
  of(FLOAT64, "event_value_in_usd"),
  of(INT64, "event_bundle_sequence_id event_server_timestamp_offset"),
  of(STRING, "user_id user_pseudo_id"),
  record("privacy_info", of(STRING, "analytics_storage ads_storage uses_transient_token")),
  parameters("user_properties", of(INT64, "set_timestamp_micros")),
  of(INT64, "user_first_touch_timestamp"),
  record("user_ltv", of(FLOAT64, "revenue"), of(STRING, "currency")),
  record(
    "device",
    of(STRING, "category mobile_brand_name mobile_model_name mobile_marketing_name mobile_os_hardware_model"),
    of(STRING, "operating_system operating_system_version vendor_id advertising_id language is_limited_ad_tracking"),
    of(INT64, "time_zone_offset_seconds"),
    of(STRING, "browser browser_version"),
    record("web_info", of(STRING, "browser browser_version hostname")),
  ),
  record("geo", of(STRING, "city country continent region sub_continent metro")),
  record("app_info", of(STRING, "id version install_store firebase_app_id install_source")),
  record("traffic_source", of(STRING, "name medium source")),
  of(STRING, "stream_id platform"),
  record("event_dimensions", of(STRING, "hostname")),
  record(
    "ecommerce",
    of(INT64, "total_item_quantity"),
    of(FLOAT64, "purchase_revenue_in_usd purchase_revenue refund_value_in_usd refund_value"),
    of(FLOAT64, "shipping_value_in_usd shipping_value tax_value_in_usd tax_value"),
    of(INT64, "unique_items"),
    of(STRING, "transaction_id"),
  ),
  repeated(
    "items",
    of(STRING, "item_id item_name item_brand item_variant"),
    of(STRING, "item_category item_category2 item_category3 item_category4 item_category5"),
    of(FLOAT64, "price_in_usd price"),
    of(INT64, "quantity"),
    of(FLOAT64, "item_revenue_in_usd item_revenue item_refund_in_usd item_refund"),
    of(STRING, "coupon affiliation location_id item_list_id item_list_name item_list_index"),
    of(STRING, "promotion_id promotion_name creative_name creative_slot"),
    parameters("item_params"),
  ),
  record(
    "collected_traffic_source",
    of(STRING, "manual_campaign_id manual_campaign_name manual_source manual_medium manual_term manual_content"),
    of(STRING, "manual_source_platform manual_creative_format manual_marketing_tactic gclid dclid srsltid"),
  ),
  of(BOOL, "is_active_user"),
  of(INT64, "batch_event_index batch_page_id batch_ordering_id"),
  record(
    "session_traffic_source_last_click",
    record(
      "manual_campaign",
      of(
        STRING,
        "campaign_id campaign_name source medium term content source_platform creative_format marketing_tactic",
      ),
    ),
    record(
      "google_ads_campaign",
      of(STRING, "customer_id account_name campaign_id campaign_name ad_group_id ad_group_name"),
    ),
    record(
      "cross_channel_campaign",
      of(STRING, "campaign_id campaign_name source medium source_platform default_channel_group primary_channel_group"),
    ),
    record(
      "sa360_campaign",
      of(STRING, "campaign_id campaign_name source medium ad_group_id ad_group_name creative_format"),
      of(STRING, "engine_account_name engine_account_type manager_account_name"),
    ),
    record(
      "cm360_campaign",
      of(STRING, "campaign_id campaign_name source medium account_id account_name advertiser_id advertiser_name"),
      of(STRING, "creative_id creative_format creative_name creative_type creative_type_id creative_version"),
      of(STRING, "placement_id placement_cost_structure placement_name rendering_id site_id site_name"),
    ),
    record(
      "dv360_campaign",
      of(STRING, "campaign_id campaign_name source medium advertiser_id advertiser_name"),
      of(STRING, "creative_id creative_format creative_name exchange_id exchange_name"),
      of(STRING, "insertion_order_id insertion_order_name line_item_id line_item_name partner_id partner_name"),
    ),
  ),
  record("publisher", of(FLOAT64, "ad_revenue_in_usd"), of(STRING, "ad_format ad_source_name ad_unit_id")),
  of(INT64, "event_original_occurrence_timestamp"),
].flat();

const EVENTS_A_SESSION = 4;

const USUAL_VALUES: Readonly<Record<string, readonly Constant[]>> = {
  event_name: ["session_start", "page_view", "view_item", "purchase"],
  platform: ["WEB"],
  "device.category": ["desktop", "mobile", "tablet"],
  "device.is_limited_ad_tracking": ["No"],
  "privacy_info.analytics_storage": ["Yes"],
  "privacy_info.ads_storage": ["Yes", "No"],
  "privacy_info.uses_transient_token": ["No"],
};

/** Google names the dataset and the tables. A copy under another name is known by the columns that SQL takes from it. */
export function isGa4Export({ table, type, isDescribed }: Source): boolean {
  if (isDescribed) return false;
  const isNamedSo = /^events_(intraday_|fresh_)?(\d*\*|\d{8})$/.test(table.name);
  if (isNamedSo && (/^analytics_\d+$/.test(table.dataset) || type.hasField("user_pseudo_id"))) return true;
  return (
    type.hasField("event_params") &&
    type.field("event_params").is("ARRAY") &&
    (isNamedSo || type.hasField("user_pseudo_id"))
  );
}

export function describeGa4Export({ type }: Source, types: TypeSolver): void {
  type.meet(types.of(structOf(EVENTS)));
}

/** Adds what is true of every export to what the SQL has shown. */
export function addGa4Facts({ slot: row, table }: Source, facts: Facts): void {
  const at = (path: string): Slot => path.split(".").reduce((slot, name) => slot.field(name), row);
  for (const [path, values] of Object.entries(USUAL_VALUES)) at(path).literals.push(...values);
  at("event_date").encoding = { as: "moment", format: COMPACT_DATE };
  for (const name of ["event_timestamp", "event_previous_timestamp", "user_first_touch_timestamp"]) {
    at(name).encoding = { as: "epoch", unit: 0.001 };
  }
  facts.equal.push([at("event_timestamp"), at("event_date")]);
  if (table.name.endsWith("*")) facts.equal.push([at("event_timestamp"), at(TABLE_SUFFIX)]);

  const parameter = (key: string, field: string): Slot =>
    at("event_params").elementWith("key", key).field("value").field(field);
  parameter("page_location", "string_value");
  const ofSession = [at("event_date"), at("user_pseudo_id"), at("user_id"), parameter("ga_session_id", "int_value")];
  for (const slot of ofSession) slot.runLength = EVENTS_A_SESSION;
  for (const name of ["event_date", "event_timestamp", "event_name", "event_params", "user_pseudo_id"]) {
    facts.invariants.push({ slot: at(name), is: "not null" });
  }
}
