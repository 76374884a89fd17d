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
