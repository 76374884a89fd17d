// The geography functions. Each is a routine on `base/geography`, so this file and S2 load only for a query that calls one.
import { geographyToText } from "../../base/geography/digits.js";
import type { FormTable } from "./form.js";
import { AGGREGATED_CONSTRUCTORS, CONSTRUCTORS } from "./geography/constructors.js";
import { extent, PROPERTIES } from "./geography/properties.js";
import { formsOf } from "./geography/routine.js";
import { computed, plainRoutine } from "./routines.js";

export const GEOGRAPHY_FORMS: FormTable = {
  ...formsOf({ ...CONSTRUCTORS, ...PROPERTIES }),
  ST_ASTEXT: computed(plainRoutine("st_astext", geographyToText)),
};

/** Each takes the list of a group's values. */
export const GEOGRAPHY_LIST_FORMS: FormTable = formsOf({ ...AGGREGATED_CONSTRUCTORS, ST_EXTENT: extent });
