import fc from "fast-check";

process.env.METADATA_SERVER_DETECTION = "none";
process.env.DO_NOT_TRACK = "1";

// Property tests draw the same cases on every run, unless SEED asks for others.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20091201) });

// A test reaches no server but its own, whatever the shell has set.
delete process.env.BIGQUERY_EMULATOR_HOST;
delete process.env.SQLXC_ENGINE;
delete process.env.SQLXC_ENV;
process.env.NO_PROXY = [process.env.NO_PROXY ?? process.env.no_proxy, "127.0.0.1"].filter(Boolean).join(",");

// Every Node process that a test starts would read these certificates, which takes as long as a short command.
const { NODE_EXTRA_CA_CERTS } = process.env;
if (!process.env.SQLXC_TEST_PROJECT) delete process.env.NODE_EXTRA_CA_CERTS;

/** For a test file that installs packages, as the registry may need the certificates. */
export function restoreCertificates() {
  if (NODE_EXTRA_CA_CERTS) process.env.NODE_EXTRA_CA_CERTS = NODE_EXTRA_CA_CERTS;
}
