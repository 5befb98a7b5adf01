import { useState } from "react";
import { Link } from "wouter";
import { formatCost, formatCount, formatNumber } from "../lib/format";
import { readable } from "../messages/text";
import { Button } from "../ui/Button";
import { Section } from "../ui/Page";
import { Loaded } from "../ui/states";
import { colourOf, tokensOf, type Measure, type Row, type useReport } from "./report";

const SHOWN = 8;

interface Props {
  title: string;
  /** The first column's heading. */
  what: string;
  report: ReturnType<typeof useReport>;
  models: string[];
  measure: Measure;
  linkTo?: (row: Row) => string;
}

/** A conversation without a title is named by its id. */
const ID = /^[\da-f-]{36}$/;

function RowName({ row, linkTo }: { row: Row; linkTo: Props["linkTo"] }) {
  if (row.deleted) return <span className="faint">Deleted conversation</span>;
  const name = row.name === row.key && ID.test(row.key) ? "Untitled conversation" : readable(row.name);
  return linkTo && row.key !== "unknown" ? <Link href={linkTo(row)}>{name}</Link> : name;
}

function CostCell({ row: { costUsd, unpricedModels } }: { row: Row }) {
  if (unpricedModels.length === 0) return <td>{formatCost(costUsd)}</td>;
  return (
    <td title={`No price is known for ${unpricedModels.join(", ")}`}>
      {costUsd == null ? <span className="faint">No price</span> : `${formatCost(costUsd)}+`}
    </td>
  );
}

/** A table that is also a bar chart, largest first. */
export function Breakdown({ title, what, report, models, measure, linkTo }: Props) {
  const [all, setAll] = useState(false);
  const rows = report.data?.rows.toSorted((a, b) => measure.of(b) - measure.of(a)) ?? [];
  const largest = (rows[0] && measure.of(rows[0])) ?? 0;
  const toggle = rows.length > SHOWN && (
    <Button variant="ghost" onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${rows.length}`}
    </Button>
  );
  return (
    <Section title={title} actions={toggle}>
      <Loaded query={report}>
        {() => (
          <div className="card">
            <table className="breakdown">
              <thead>
                <tr>
                  <th>{what}</th>
                  <th className="breakdown-bar">Share</th>
                  <th className="breakdown-replies">Replies</th>
                  <th>Tokens</th>
                  <th>Cost</th>
                </tr>
              </thead>
              <tbody>
                {rows.slice(0, all ? undefined : SHOWN).map((row) => (
                  <tr key={`${row.node ?? ""} ${row.key}`}>
                    <th scope="row" className="truncate" title={row.cwd}>
                      <RowName row={row} linkTo={linkTo} />
                    </th>
                    <td className="breakdown-bar">
                      <div>
                        {models.map((model) => {
                          const value = row.byModel[model] ? measure.of(row.byModel[model]) : 0;
                          return (
                            value > 0 && (
                              <i
                                key={model}
                                title={`${model}: ${measure.format(value)}`}
                                style={{ width: `${(100 * value) / largest}%`, background: colourOf(models, model) }}
                              />
                            )
                          );
                        })}
                      </div>
                    </td>
                    <td className="muted breakdown-replies">{formatNumber(row.replies)}</td>
                    <td className="muted">{formatCount(tokensOf(row))}</td>
                    <CostCell row={row} />
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Loaded>
    </Section>
  );
}
