/** The result page's view state. Features declare their own keys the same way. */
import { choiceKey, flagKey, listKey, numberKey, placesKey, textKey } from "../state/viewKey";

export const TAB = textKey("tab", "network");
export const DELTA = numberKey("delta", null, [0, 1]);
export const RULE = textKey("rule");
export const THRESHOLD = numberKey("threshold", null);
export const RATE = numberKey("fdr", null, [0, 0.5]);
export const PICK = listKey("pick");
export const LAYOUT = choiceKey("layout", ["circle", "force"]);
export const PLACES = { circle: placesKey("circle"), force: placesKey("force") };
export const PATHWAY = choiceKey("pathway", ["auto", "layers", "circle"]);
export const PATHWAY_PLACES = {
  layers: placesKey("pathway-layers"),
  circle: placesKey("pathway-circle"),
};
export const TARGETS = choiceKey("targets", ["auto", "shown", "hidden"]);
export const COLOUR_BY = choiceKey("markers", ["plain", "class", "level", "change"]);
export const COLOUR_LINKS = choiceKey("colour", ["sign", "reference", "community"]);
export const GROUP_SURE = numberKey("group-sure", 0.5, [0.2, 0.99]);
export const GROUP_STRENGTH = numberKey("group-delta", 0.1, [0, 0.99]);
export const UNDERLAID = flagKey("reference", true);
export const POPULATION = textKey("population");
export const COMPARISON = textKey("comparison");
export const BETWEEN = flagKey("between");
export const NAMED = flagKey("names");
export const COMPANIONS = listKey("with");
