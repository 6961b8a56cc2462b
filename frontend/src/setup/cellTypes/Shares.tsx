import type { Schemas } from "../../api";
import { Scroll, Swatch } from "../../ui";
import { type CellType, shareText } from "./edits";

export function Shares({ found, types }: { found: Schemas["Populations"]; types: CellType[] }) {
  return (
    <>
      <div className="row small">
        {types.map(({ name, colour }) => (
          <span key={name}>
            <Swatch colour={colour} /> {name}
          </span>
        ))}
      </div>
      <Scroll label="Shares by sample" maxHeight={420}>
        <dl className="shares">
          {found.samples.map((sample, at) => (
            <div key={sample}>
              <dt title={sample}>{sample}</dt>
              <dd>
                {types.map(({ name, colour, rows }) => {
                  const share = rows.reduce((sum, row) => sum + row.shares[at], 0);
                  const text = `${name}: ${shareText(share)}`;
                  const style = { width: `${100 * share}%`, background: colour };
                  return (
                    <span key={name} role="img" aria-label={text} title={text} style={style} />
                  );
                })}
              </dd>
            </div>
          ))}
        </dl>
      </Scroll>
    </>
  );
}
