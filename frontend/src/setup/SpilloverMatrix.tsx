import type { Schemas } from "../api";
import { Disclosure, fixed } from "../ui";

export function SpilloverMatrix({ channels, matrix }: Schemas["SpilloverMatrix"]) {
  const wash = (share: number) => `rgb(0 114 178 / ${Math.min(0.45, Math.abs(share))})`;
  return (
    <Disclosure summary="Spillover matrix">
      <p className="muted small">The percentage of each row’s dye that reaches each detector.</p>
      <div className="spillover">
        <table className="table">
          <thead>
            <tr>
              <td />
              {channels.map((name) => (
                <th key={name} scope="col" className="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {channels.map((dye, row) => (
              <tr key={dye}>
                <th scope="row">{dye}</th>
                {channels.map((detector, column) =>
                  row === column ? (
                    <td key={detector} />
                  ) : (
                    <td
                      key={detector}
                      className="number"
                      style={{ background: wash(matrix[row][column]) }}
                    >
                      {fixed(Math.round(1000 * matrix[row][column]) / 10 + 0, 1)}
                    </td>
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Disclosure>
  );
}
