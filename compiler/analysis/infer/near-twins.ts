import { distance } from "fastest-levenshtein";
import type { Diagnostic } from "../../base/diagnostic.js";
import { formatPlace } from "../../base/source.js";
import { placeInSql } from "../../base/sql.js";
import { shortName } from "../../base/table-name.js";
import { fold } from "../../googlesql/analysis/names.js";
import type { Slot } from "./facts.js";
import type { Source } from "./tables.js";

/** Shorter names are often one letter apart on purpose: `gclid` and `dclid`. */
const SHORTEST_NAME = 6;
/** Every name is compared with every other, so a wider table is passed over. */
const MOST_COLUMNS = 1000;

/** One slip of the fingers apart. A digit or a one-letter word that differs is no slip, but a sibling. */
function isSlip(typed: string, meant: string): boolean {
  const skeleton = (name: string): string => name.replace(/\d+|(?<=^|_)\p{L}(?=_|$)/gu, "");
  const edits = Math.abs(typed.length - meant.length) > 1 ? Infinity : distance(typed, meant);
  const isNear = edits === 1 || (edits === 2 && [...typed].sort().join() === [...meant].sort().join());
  return isNear && skeleton(typed) !== skeleton(meant);
}

/** Warns of a column that is named once, beside one of nearly the same name that other files use. */
export function nearTwins({ table, slot: row, isDescribed }: Source): Diagnostic[] {
  if (isDescribed || row.fields.size > MOST_COLUMNS) return [];
  const columns = [...row.fields.values()].filter(({ name }) => name.length >= SHORTEST_NAME);
  const placesOf = ({ mentions }: Slot): NonNullable<Diagnostic["place"]>[] => {
    const places = mentions.flatMap(({ sql, range }) => placeInSql(sql, range) ?? []);
    return [...new Map(places.map((place) => [formatPlace(place), place])).values()];
  };
  // An incremental table's SQL is read twice.
  const rare = columns.filter(({ mentions }) => mentions.length <= 2);
  return rare.flatMap((column): Diagnostic[] => {
    const twins = columns.filter(({ name, mentions }) => mentions.length > 1 && isSlip(fold(column.name), fold(name)));
    const [place, another] = twins.length > 0 ? placesOf(column) : [];
    if (!place || another) return [];
    // Whoever names both in one file knows that they are two.
    const twin = twins.find(
      (one) => placesOf(one).length > 1 && placesOf(one).every(({ file }) => file !== place.file),
    );
    if (!twin) return [];
    return [
      {
        code: "possible-misspelling",
        severity: "warning",
        message: `Only this line reads ${column.name} from ${shortName(table)}, and ${placesOf(twin).length} others read ${twin.name}.`,
        hint: `Did you mean ${twin.name}? If the table has both, describe it with sqlxc fixtures.`,
        place,
      },
    ];
  });
}
