import { ArrowDown, ArrowUp } from "lucide-react";
import { memo, useDeferredValue, useEffect, useEffectEvent, useMemo, useState } from "react";
import { useView } from "../../api";
import { useViewState } from "../../state/address";
import { choiceKey, textKey } from "../../state/viewKey";
import { count, Empty, Segmented, useWidth } from "../../ui";
import { useResult, useSelection, useShown } from "../context";
import { hasProbabilities, type Pair, withoutReverses } from "../pairs";
import { EdgeRow } from "./EdgeRow";
import { rowHeight, SORTS, type Sort, searchRows, sortRows } from "./rows";

const SORT = choiceKey("sort", SORTS);
const SEARCH = textKey("search");
const LISTED = choiceKey("rows", ["shown", "all"]);

// Only the rows near the scroll position exist, as there can be tens of thousands.
const ROWS_BEFORE = 3;
const ROWS_DRAWN = 28;

export function EdgeTable() {
  const { network } = useResult();
  const shown = useDeferredValue(useShown());
  const [sort] = useViewState(SORT);
  const [search, setSearch] = useViewState(SEARCH);
  const [listed, setListed] = useViewState(LISTED);
  const { markers } = network;
  const rows = useMemo(() => {
    const pairs = listed === "all" ? withoutReverses(shown.pairs) : shown.lines;
    return sortRows(searchRows(pairs, markers, search), markers, sort);
  }, [shown, listed, markers, search, sort]);

  return (
    <section className="card edge-table" aria-label="Edge table">
      <div className="table-toolbar">
        <input
          type="search"
          aria-label="Search the edges"
          placeholder={network.expression ? "Search genes" : "Search markers"}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <Segmented
          label="Pairs to list"
          value={listed}
          onChange={setListed}
          options={[
            { value: "shown", label: "Edges" },
            { value: "all", label: network.wide ? "Best pairs" : "All pairs" },
          ]}
        />
      </div>
      {rows.length ? (
        <Rows rows={rows} />
      ) : (
        <Empty title={search ? "Nothing matches this search" : "No edge passes these thresholds"}>
          {listed === "shown" && "List all pairs to see those that fall short."}
        </Empty>
      )}
      <p className="muted small table-note">
        {network.reference &&
          "Shaded pairs are in the reference. “New” means that it has both names, but no link between them. "}
        {network.wide
          ? `At most the best ${count(network.edges.length, "pair")} are listed here. Export the edge table for the rest.`
          : "Click an edge, a marker or a row to see the evidence. For a pair with no edge, click one marker and shift-click the other."}
      </p>
    </section>
  );
}

const Rows = memo(function Rows({ rows }: { rows: Pair[] }) {
  const { network } = useResult();
  const selection = useSelection();
  const [scroller, width] = useWidth();
  const height = useMemo(() => rowHeight(rows, network.markers, width), [rows, network, width]);
  const [topRow, setTopRow] = useState(0);
  const ends = selection.map((name) => network.markers.indexOf(name));
  const isSelected = ({ source, target }: Pair) =>
    ends.length > 0 && ends.every((end) => end === source || end === target);

  const reveal = useEffectEvent(() => {
    const box = scroller.current as HTMLDivElement;
    const top = rows.findIndex(isSelected) * height;
    const lowest = top + 2 * height - box.clientHeight;
    if (top >= 0) box.scrollTop = Math.min(top, Math.max(box.scrollTop, lowest));
  });
  // The box shrinks when the panel opens beneath it.
  useEffect(() => {
    if (!selection.length) return;
    const observer = new ResizeObserver(() => reveal());
    observer.observe(scroller.current as HTMLDivElement);
    return () => observer.disconnect();
  }, [selection, scroller]);

  const first = Math.max(0, Math.min(topRow - ROWS_BEFORE, rows.length - ROWS_DRAWN));
  const drawn = rows.slice(first, first + ROWS_DRAWN);
  const limit = useMemo(() => {
    const sizes = network.edges.flatMap(({ lower, upper, strength }) => [lower, upper, strength]);
    return sizes.reduce<number>((most, size) => Math.max(most, Math.abs(size ?? 0)), 0.1);
  }, [network]);
  const compared = useView("comparison", undefined, { enabled: network.kind === "difference" });
  const [one, ...more] = compared.data?.comparisons ?? [];
  const sides = one && `${one.sides[0]} → ${more.length ? "each" : one.sides[1]}`;
  const intervals = network.edges.some((edge) => edge.lower !== null);

  return (
    <div
      ref={scroller}
      className="scroll"
      onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / height))}
    >
      <table className="table" aria-rowcount={rows.length + 1}>
        <thead>
          <tr>
            <Header first="pair" label="Pair" />
            <Header first="-sure" label={hasProbabilities(network) ? "How sure" : "Score"} />
            <Header
              first="-strength"
              label={network.measure === "difference" ? "Change" : "Strength"}
              aside={sides ?? (intervals ? "90% interval" : undefined)}
            />
          </tr>
        </thead>
        <tbody>
          <Spacer height={height} rows={first} />
          {drawn.map((pair, index) => (
            <EdgeRow
              key={`${pair.source} ${pair.target} ${pair.edge.extras.comparison}`}
              pair={pair}
              height={height}
              position={first + index + 2}
              selected={isSelected(pair)}
              limit={limit}
            />
          ))}
          <Spacer height={height} rows={rows.length - first - drawn.length} />
        </tbody>
      </table>
    </div>
  );
});

function Spacer({ rows, height }: { rows: number; height: number }) {
  return rows > 0 && <tr aria-hidden style={{ height: rows * height }} />;
}

/** `first` is the order that a first click gives. */
function Header({ first, label, aside }: { first: Sort; label: string; aside?: string }) {
  const [sort, setSort] = useViewState(SORT);
  const reverse = (first.startsWith("-") ? first.slice(1) : `-${first}`) as Sort;
  const active = sort === first || sort === reverse;
  const falling = sort.startsWith("-");
  return (
    <th
      className={first === "pair" ? undefined : "number figure"}
      aria-sort={active ? (falling ? "descending" : "ascending") : undefined}
    >
      <button type="button" onClick={() => setSort(sort === first ? reverse : first)}>
        {label}
        {active && (falling ? <ArrowDown /> : <ArrowUp />)}
      </button>
      {aside && (
        <span className="aside where" title={aside}>
          {aside}
        </span>
      )}
    </th>
  );
}
