import { scalar, type FunctionTable } from "./definition.js";

const URL_PART = "(url STRING) -> STRING";

export const NET_FUNCTIONS: FunctionTable = {
  "NET.HOST": scalar("Gives a URL's host.", URL_PART),
  "NET.PUBLIC_SUFFIX": scalar("Gives the public suffix of a URL's host, such as co.uk.", URL_PART),
  "NET.REG_DOMAIN": scalar("Gives the public suffix of a URL's host with the label before it.", URL_PART),
  "NET.IP_FROM_STRING": scalar("Reads an IPv4 or IPv6 address into bytes.", "(address STRING) -> BYTES"),
  "NET.SAFE_IP_FROM_STRING": scalar("Reads an IP address into bytes, or gives NULL.", "(address STRING) -> BYTES"),
  "NET.IP_TO_STRING": scalar("Prints the bytes of an IPv4 or IPv6 address.", "(address BYTES) -> STRING"),
  "NET.IP_NET_MASK": scalar(
    "Gives a network mask of 4 or 16 bytes.",
    "(byte_count INT64, prefix_length INT64) -> BYTES",
  ),
  "NET.IP_TRUNC": scalar("Clears an address's bits after the prefix.", "(address BYTES, prefix_length INT64) -> BYTES"),
  "NET.IPV4_FROM_INT64": scalar("Turns an integer into the bytes of an IPv4 address.", "(value INT64) -> BYTES"),
  "NET.IPV4_TO_INT64": scalar("Turns the bytes of an IPv4 address into an integer.", "(address BYTES) -> INT64"),
};
