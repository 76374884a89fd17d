const LOCALE = "en-US";
const SIGNIFICANT_DIGITS = 3;

/** 1.25M. */
export const compact = (value: number): string =>
  value.toLocaleString(LOCALE, { notation: "compact", maximumSignificantDigits: SIGNIFICANT_DIGITS });

/** It never rounds to none or all. */
export function percent(part: number, all: number): string {
  if (part === 0) return "0%";
  const text = (part / all).toLocaleString(LOCALE, { style: "percent", maximumFractionDigits: 1 });
  if (text === "0%") return "<0.1%";
  return text === "100%" && part < all ? ">99.9%" : text;
}

export const moment = (time: number): string =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
