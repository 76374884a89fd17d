import { createRequire } from "node:module";
import ipaddr from "ipaddr.js";
import type * as Tldts from "tldts";
import { STRING } from "../../base/types.js";
import { ValueError } from "../../base/values.js";
import { duckString } from "../translation.js";
import type { Form, FormTable, Routine } from "./form.js";
import { computed, plainRoutine } from "./routines.js";

const IPV4_LENGTH = 4;
const IPV6_LENGTH = 16;
const LEAST_IPV4 = -0x80000000n;
const GREATEST_IPV4 = 0xffffffffn;

/** Stricter than the library, which also takes octal, short forms, zones and long groups. */
function parseAddress(text: string): Uint8Array | null {
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return Uint8Array.from(ipaddr.IPv4.parse(text).octets);
  const tailStart = text.lastIndexOf(":") + 1;
  const tail = text.slice(tailStart);
  const inGroups = ipaddr.IPv4.isValidFourPartDecimal(tail) ? text.slice(0, tailStart) + asGroups(tail) : text;
  const isValid = /^[\da-f:]+$/i.test(inGroups) && !/\w{5}/.test(inGroups) && ipaddr.IPv6.isValid(inGroups);
  return isValid ? Uint8Array.from(ipaddr.IPv6.parse(inGroups).toByteArray()) : null;
}

function asGroups(ipv4: string): string {
  const bytes = Buffer.from(ipaddr.IPv4.parse(ipv4).octets);
  return `${bytes.toString("hex", 0, 2)}:${bytes.toString("hex", 2)}`;
}

function parseAddressOrFail(text: string): Uint8Array {
  const address = parseAddress(text);
  if (!address) throw new ValueError(`NET.IP_FROM_STRING() encountered an unparseable IP-address: ${text}`);
  return address;
}

function checkLength(length: number): void {
  if (length !== IPV4_LENGTH && length !== IPV6_LENGTH) {
    throw new ValueError(`An IP address has ${IPV4_LENGTH} or ${IPV6_LENGTH} bytes, not ${length}.`);
  }
}

function printAddress(bytes: Uint8Array): string {
  checkLength(bytes.length);
  const text = ipaddr.fromByteArray([...bytes]).toString();
  // An IPv4 address inside an IPv6 one keeps its dots.
  const prefix = /^(::ffff:|::)\w+:\w+$/.exec(text)?.[1];
  return prefix ? prefix + bytes.slice(-IPV4_LENGTH).join(".") : text;
}

function netMask(length: bigint, prefixLength: bigint): Uint8Array {
  checkLength(Number(length));
  if (prefixLength < 0n || prefixLength > length * 8n) {
    throw new ValueError(`A prefix length must be from 0 to ${length * 8n}, not ${prefixLength}.`);
  }
  const bitsIn = (index: number): number => Math.max(0, Math.min(8, Number(prefixLength) - index * 8));
  return Uint8Array.from({ length: Number(length) }, (_, index) => 0xff00 >> bitsIn(index));
}

function truncate(address: Uint8Array, prefixLength: bigint): Uint8Array {
  return netMask(BigInt(address.length), prefixLength).map((mask, index) => mask & (address[index] ?? 0));
}

function fromInteger(value: bigint): Uint8Array {
  if (value < LEAST_IPV4 || value > GREATEST_IPV4) throw new ValueError(`${value} is no IPv4 address.`);
  const address = Buffer.alloc(IPV4_LENGTH);
  address.writeUInt32BE(Number(value & GREATEST_IPV4));
  return address;
}

function toInteger(address: Uint8Array): bigint {
  if (address.length !== IPV4_LENGTH) {
    throw new ValueError(`An IPv4 address has ${IPV4_LENGTH} bytes, not ${address.length}.`);
  }
  return BigInt(Buffer.from(address).readUInt32BE());
}

const SPACES = duckString(" \t\n\v\f\r");

/** Skips a scheme, a user and leading dots, then takes the host, which for IPv6 has colons inside brackets. */
const HOST = duckString(String.raw`^(?:(?:[^:/?#\\]*:)?[/\\]{2})?(?:[^/?#\\]*@)?\.*((?:\[[^\]\[/?#\\]*)?[^:/?#\\]*)`);

/** The host of an everyday URL. This pattern never has two ways to go on, so RE2 is several times quicker with it. */
const PLAIN_HOST = duckString(String.raw`^[a-z]+://([\w-]+(?:\.[\w-]+)*)(?::\d*)?(?:[/?#]|$)`);

const host: Form = (context, url) => {
  const found = `regexp_extract(trim(${url.sql}, ${SPACES}), ${HOST}, 1)`;
  // NULLIF would evaluate its argument twice.
  const unlessEmpty = (text: string, otherwise: string): string =>
    context.bind(text, STRING, ({ sql }) => `CASE WHEN ${sql} = '' THEN ${otherwise} ELSE ${sql} END`);
  const anyHost = unlessEmpty(`regexp_replace(${found}, '\\.+$', '.')`, "NULL");
  return unlessEmpty(`regexp_extract(${url.sql}, ${PLAIN_HOST}, 1)`, anyHost);
};

/** The host's public suffix and some labels before it, spelled as in the host. */
function suffixForm(name: string, labelsBefore: number): Form {
  const routine: Routine = {
    name,
    prepare: () => {
      // The list of suffixes is large, and few queries need it.
      const { parse } = createRequire(__filename)("tldts") as typeof Tldts;
      return ([value]) => {
        const hostname = value as string;
        const rootDot = hostname.endsWith(".") ? "." : "";
        const labels = hostname.slice(0, hostname.length - rootDot.length).split(".");
        const { isIcann, publicSuffix } = parse(labels.join(".").toLowerCase(), { extractHostname: false });
        if (!isIcann || !publicSuffix || labels.includes("")) return null;
        const count = publicSuffix.split(".").length + labelsBefore;
        return count > labels.length ? null : labels.slice(-count).join(".") + rootDot;
      };
    },
  };
  return (context, url) => context.compute(routine, [{ sql: host(context, url), type: STRING }]);
}

export const NET_FORMS: FormTable = {
  "NET.HOST": host,
  "NET.PUBLIC_SUFFIX": suffixForm("net_public_suffix", 0),
  "NET.REG_DOMAIN": suffixForm("net_reg_domain", 1),
  "NET.IP_FROM_STRING": computed(plainRoutine("net_ip_from_string", parseAddressOrFail)),
  "NET.SAFE_IP_FROM_STRING": computed(plainRoutine("net_safe_ip_from_string", parseAddress)),
  "NET.IP_TO_STRING": computed(plainRoutine("net_ip_to_string", printAddress)),
  "NET.IP_NET_MASK": computed(plainRoutine("net_ip_net_mask", netMask)),
  "NET.IP_TRUNC": computed(plainRoutine("net_ip_trunc", truncate)),
  "NET.IPV4_FROM_INT64": computed(plainRoutine("net_ipv4_from_int64", fromInteger)),
  "NET.IPV4_TO_INT64": computed(plainRoutine("net_ipv4_to_int64", toInteger)),
};
