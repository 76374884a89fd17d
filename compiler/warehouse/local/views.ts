// A view is only text in the catalog, so each statement would analyse, translate and run all the views behind it again.
// In a project of layered views on a few rows, that is most of the work. So a view is analysed once, and what was learnt
// holds for as long as its names all mean the same, and its tables have the same rows. Until then:
//
// - A view that is being created reads it as a table of its columns, since no row is needed.
// - Any other statement reads its rows from memory, if they are few, quick to work out and always the same.
//
// This changes no answer. Wherever it does not apply or goes wrong, the view is expanded, and the statement meets any
// error itself.

import { isDeepStrictEqual } from "node:util";
import { unlessThrown, UserError } from "../../base/diagnostic.js";
import { getOrAdd } from "../../base/maps.js";
import { sqlFromText } from "../../base/sql.js";
import { fullName, type TableName } from "../../base/table-name.js";
import { BOOL, type Field } from "../../base/types.js";
import { typed, wrap, type Connection } from "../../duckdb/connection.js";
import { INTERRUPTED } from "../../duckdb/errors.js";
import type { Engine } from "../../duckdb/index.js";
import { inDependencyOrder } from "../../googlesql/analysis/expansion.js";
import { analyseView, type Catalog, type CatalogView, type ViewAnalysis } from "../../googlesql/analysis/index.js";
import { descendantsOf } from "../../googlesql/typed/rewrite.js";
import { drawsRandomValues } from "../../translate/expressions/conditions.js";
import { translateQuery } from "../../translate/query.js";
import { somewhere } from "../../translate/traits.js";
import { duckName, type Surroundings, type Translation } from "../../translate/translation.js";
import { requiredFilterOf } from "./entries.js";
import type { LocalSession } from "./session.js";

/** The most rows that a held view may read, and may have. */
const MOST_ROWS = 10_000;

/** A few rows can still make much work, of which a reader's filter might have needed little. */
const MOST_MILLISECONDS = 250;

/** A few rows can also be wide. No more views are held once the tables in memory take a quarter of the default limit. */
const MOST_BYTES = 2 ** 28;

const IS_FULL = `SELECT sum(memory_usage_bytes + temporary_storage_bytes) > ${MOST_BYTES} FROM duckdb_memory()
  WHERE tag IN ('IN_MEMORY_TABLE', 'OVERFLOW_STRINGS')`;

/** To measure that takes as long as to hold a small view, and little can be written in this time. */
const MILLISECONDS_BETWEEN_MEASURES = 50;

/** What a statement needs of the views that it reads. With `text` it looks into them, and so they are all expanded. */
export type ViewUse = "rows" | "columns" | "text";

interface KnownView {
  readonly view: CatalogView;
  /** Absent if only expanding the view will do, as when it has an error. */
  readonly columns?: readonly Field[];
  /** Present if its rows may be held. It reads those of the views behind it from memory. */
  readonly query?: Translation;
  readonly behind: readonly KnownView[];
  /** Whether each name that its own text looks up still gives the same. */
  readonly isCurrent: (session: LocalSession, stored: Catalog) => boolean;
  /** Whether its rows are in memory, once that has been tried. */
  isHeld?: boolean;
}

type ViewTranslation = Translation & { readonly readsClock: boolean };

/** Whether what is known of each view was still true when that was last asked. */
type Verdicts = Map<KnownView, boolean>;

/** One walk through the views behind a view. */
interface Walk {
  /** By full name. These are not begun again, as a view may read itself. */
  readonly begun: Set<string>;
  /** Shared, or each view of a chain would check all those behind it. A reader then checks them afresh. */
  readonly verdicts: Verdicts;
}

/** Stands in for a view in an analysis that will be thrown away. */
const NOT_KNOWN_YET: readonly Field[] = [];

/** What has been learnt of one warehouse's views since it was opened. */
export class KnownViews {
  private readonly known = new Map<string, KnownView>();
  /** By full name. A view is held once at most, so no reader's rows are replaced. */
  private readonly holdings = new Map<string, Promise<void>>();
  private readonly numbers = new Map<string, number>();
  private memory = { isFull: false, measuredAt: Date.now() };

  constructor(private readonly engine: Engine) {}

  /** As `session.analyse`, with as few views expanded as may be. */
  async analyse<T>(session: LocalSession, use: ViewUse, analysis: (catalog: Catalog) => T): Promise<T> {
    // A transaction would not see rows that were held after it began.
    if (use === "text" || session.state.inTransaction) return session.analyse(analysis);
    const tried = new Set<string>();
    for (;;) {
      const wanted = new Map<string, CatalogView>();
      const result = await session.analyse((stored) => {
        const current = this.currentIn(session, stored, new Map());
        return analysis(
          withStandIns(session, stored, (view) => {
            const [name, known] = [fullName(view.table), current(view)];
            if (known && (use === "columns" || known.isHeld)) return known.columns;
            if (known?.isHeld === false || tried.has(name)) return undefined;
            wanted.set(name, view);
            return NOT_KNOWN_YET;
          }),
        );
      });
      if (wanted.size === 0) return result;
      const verdicts: Verdicts = new Map();
      for (const [name, view] of wanted) {
        tried.add(name);
        const known = await this.learn(session, view, { begun: new Set(), verdicts });
        if (use === "rows") for (const one of inDependencyOrder([known], ({ behind }) => behind)) await this.hold(one);
      }
    }
  }

  /** Makes a lookup of what is known of a view, and still holds for the session. */
  private currentIn(
    session: LocalSession,
    stored: Catalog,
    verdicts: Verdicts,
  ): (view: CatalogView) => KnownView | undefined {
    return (view) => {
      const known = this.known.get(fullName(view.table));
      if (!known || !isDeepStrictEqual(known.view, view)) return undefined;
      for (const one of inDependencyOrder([known], (next) => (verdicts.has(next) ? [] : next.behind))) {
        if (verdicts.has(one)) continue;
        verdicts.set(one, one.behind.every((inner) => verdicts.get(inner)) && one.isCurrent(session, stored));
      }
      return verdicts.get(known) ? known : undefined;
    };
  }

  /** Learns the views behind it first. */
  private async learn(session: LocalSession, view: CatalogView, walk: Walk): Promise<KnownView> {
    const { begun, verdicts } = walk;
    const name = fullName(view.table);
    begun.add(name);
    for (;;) {
      const { known, unknown } = await session.analyse((stored) => this.study(session, stored, view, verdicts));
      const next = unknown.filter(({ table }) => !begun.has(fullName(table)));
      if (next.length === 0) {
        if (unknown.length === 0) this.known.set(name, known);
        return known;
      }
      for (const inner of next) if (!begun.has(fullName(inner.table))) await this.learn(session, inner, walk);
    }
  }

  /** Analyses the view's own text. It is known only if all the views behind it are. */
  private study(
    session: LocalSession,
    stored: Catalog,
    view: CatalogView,
    verdicts: Verdicts,
  ): { known: KnownView; unknown: CatalogView[] } {
    const current = this.currentIn(session, stored, verdicts);
    const already = current(view);
    if (already) return { known: already, unknown: [] };
    const [behind, unknown] = [new Set<KnownView>(), new Set<CatalogView>()];
    const { catalog, givesTheSame } = notingLookups(stored);
    const analysed = analyseView(
      view,
      withStandIns(session, catalog, (inner) => {
        const known = current(inner);
        if (known) behind.add(known);
        else unknown.add(inner);
        return known?.columns ?? NOT_KNOWN_YET;
      }),
    );
    const isSound =
      unknown.size === 0 &&
      [...behind].every(({ columns }) => columns) &&
      analysed.diagnostics.length === 0 &&
      !analysed.hasCollation;
    const query = isSound ? translationOf(analysed, session) : undefined;
    const { relations } = descendantsOf({ relations: query ? [analysed.query] : [] });
    const tables = relations.flatMap((scan) =>
      scan.kind === "table" && session.find(scan.table)?.kind !== "view" ? scan.table : [],
    );
    const versions = tables.map((table) => versionOf(table, session));
    const known: KnownView = {
      view,
      columns: query && analysed.columns,
      query: query && !query.readsClock && isWorthHolding(analysed, tables, session) ? query : undefined,
      behind: [...behind],
      isCurrent: (reader, later) =>
        givesTheSame(later) && tables.every((table, index) => versionOf(table, reader) === versions[index]),
    };
    return { known, unknown: [...unknown] };
  }

  /** Tries to put the view's rows in memory, after those of the views behind it. */
  private async hold(known: KnownView): Promise<void> {
    const { view, columns, query, behind } = known;
    const name = fullName(view.table);
    if (columns && query && behind.every(({ isHeld }) => isHeld) && !this.holdings.has(name)) {
      const filling = this.fill(this.placeOf(view.table), columns, query);
      this.holdings.set(
        name,
        filling.then((isHeld) => void (known.isHeld = isHeld)),
      );
    }
    await this.holdings.get(name);
    known.isHeld ??= false;
  }

  private fill(place: string, columns: readonly Field[], query: Translation): Promise<boolean> {
    const names = columns.map(({ name }) => duckName(name)).join(", ");
    const types = columns.map(({ type }) => type);
    const create = wrap(
      typed(query, types),
      (sql) => `CREATE TABLE ${place} (${names}) AS ${sql} LIMIT ${MOST_ROWS + 1}`,
    );
    return this.engine.using(async (connection) => {
      const timer = setTimeout(() => connection.interrupt(new UserError(INTERRUPTED)), MOST_MILLISECONDS);
      try {
        if (!(await this.hasRoom(connection))) return false;
        if ((await connection.run(create)) <= MOST_ROWS) return true;
        await connection.run(`DROP TABLE ${place}`);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      } finally {
        clearTimeout(timer);
      }
      return false;
    });
  }

  private async hasRoom(connection: Connection): Promise<boolean> {
    if (Date.now() - this.memory.measuredAt > MILLISECONDS_BETWEEN_MEASURES) {
      const [[isFull] = []] = await connection.read(IS_FULL, [BOOL]);
      this.memory = { isFull: isFull === true, measuredAt: Date.now() };
    }
    return !this.memory.isFull;
  }

  /** Where the view's rows are, if they are held. Its name has a number, since DuckDB ignores the case of letters. */
  placeOf(view: TableName): string {
    return `memory.main.view_${getOrAdd(this.numbers, fullName(view), () => this.numbers.size)}`;
  }
}

/** The metadata views are left as they are, since they are written afresh for each lookup. */
function withStandIns(
  session: LocalSession,
  catalog: Catalog,
  standIn: (view: CatalogView) => readonly Field[] | undefined,
): Catalog {
  return {
    ...catalog,
    table(path) {
      const found = catalog.table(path);
      return found?.kind === "view" && session.find(found.table) ? { ...found, standIn: () => standIn(found) } : found;
    },
  };
}

function notingLookups(stored: Catalog): { catalog: Catalog; givesTheSame: (later: Catalog) => boolean } {
  const checks = new Map<string, (later: Catalog) => boolean>();
  const noted = <T>(key: readonly string[], lookUp: (catalog: Catalog) => T): T => {
    const found = lookUp(stored);
    checks.set(JSON.stringify(key), (later) => isDeepStrictEqual(lookUp(later), found));
    return found;
  };
  return {
    catalog: {
      function: (path) => noted(["function", ...path], (catalog) => catalog.function?.(path)),
      table: (path) => noted(["table", ...path], (catalog) => catalog.table(path)),
    },
    givesTheSame: (later) => [...checks.values()].every((check) => check(later)),
  };
}

/** Any change to a stored table gives it a new entry, and an edit to a fixture gives it a new place. */
const versionOf = (table: TableName, session: LocalSession): unknown => session.find(table) ?? session.tableSql(table);

/** The errors of this SQL are never shown, and it never runs if it reads the clock. */
function translationOf({ query }: ViewAnalysis, session: LocalSession): ViewTranslation | undefined {
  let readsClock = false;
  const surroundings: Surroundings = {
    source: sqlFromText(""),
    table: ({ table }) => session.tableSql(table),
    now() {
      readsClock = true;
      return 0n;
    },
  };
  return unlessThrown(UserError, () => ({ ...translateQuery(query, surroundings), readsClock }));
}

const callsJavaScript = somewhere(({ kind }) => kind === "javascript");

/** A table's demand for a filter must reach each reader. */
function isWorthHolding({ query }: ViewAnalysis, tables: readonly TableName[], session: LocalSession): boolean {
  const varies = drawsRandomValues(query) || callsJavaScript(query);
  const rows = tables.reduce((sum, table) => sum + session.rowCountOf(table), 0);
  const needsFilter = tables.some((table) => requiredFilterOf(session.find(table)));
  return !varies && !needsFilter && rows <= MOST_ROWS;
}
