import { useState, type KeyboardEvent } from "react";
import { addDays, isoDay, startOfDay } from "../filters/dates";
import { colourOf, type Filter, type Measure, type Row } from "./report";

/** Over a longer period, a bar is a month. */
const MAX_DAYS = 186;
const LABELS = 6;

const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const monthName = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });

interface Bar {
  label: string;
  total: number;
  parts: { model: string; value: number }[];
}

/** A bar for every day of the period, those without usage too. */
function barsOf(rows: Row[], { from, to }: Filter, models: string[], measure: Measure): Bar[] {
  const dated = rows.filter((row) => row.key !== "unknown");
  const dayOf = (bound: string) => (bound.includes("T") ? isoDay(new Date(bound)) : bound);
  const today = isoDay(new Date());
  const [oldest = today, newest = today] = [dated[0]?.key, dated.at(-1)?.key];
  const latest = newest > today ? newest : today;
  const last = startOfDay(to && dayOf(to) < today ? dayOf(to) : latest);
  const longest = isoDay(addDays(last, -MAX_DAYS));
  const first = startOfDay(from && dayOf(from) > longest ? dayOf(from) : oldest);
  const monthly = isoDay(first) < longest;
  const keyLength = monthly ? "2026-12".length : undefined;
  const grouped = Map.groupBy(dated, (row) => row.key.slice(0, keyLength));

  const bars: Bar[] = [];
  const after = (day: Date) => (monthly ? new Date(day.getFullYear(), day.getMonth() + 1) : addDays(day, 1));
  for (let day = first; day <= last; day = after(day)) {
    const within = grouped.get(isoDay(day).slice(0, keyLength)) ?? [];
    const sum = (model: string) =>
      within.reduce((total, { byModel }) => total + (byModel[model] ? measure.of(byModel[model]) : 0), 0);
    const parts = models.map((model) => ({ model, value: sum(model) })).filter((part) => part.value > 0);
    bars.push({
      label: (monthly ? monthName : dayName).format(day),
      parts,
      total: parts.reduce((total, part) => total + part.value, 0),
    });
  }
  return bars;
}

/** Round figures from zero to at least max. */
function ticksTo(max: number): number[] {
  const rough = Math.max(max, 0.04) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(max / step)) + 1 }, (_, i) => i * step);
}

export function DayChart({
  rows,
  filter,
  models,
  measure,
}: {
  rows: Row[];
  filter: Filter;
  models: string[];
  measure: Measure;
}) {
  const bars = barsOf(rows, filter, models, measure);
  const [active, setActive] = useState<number>();
  const ticks = ticksTo(Math.max(0, ...bars.map((bar) => bar.total)));
  const share = (value: number) => `${(100 * value) / (ticks.at(-1) ?? 1)}%`;
  const last = bars.length - 1;
  const index = Math.min(active ?? last, last);
  const bar = bars[index];
  const every = Math.ceil(bars.length / LABELS);

  function onKeyDown(event: KeyboardEvent) {
    const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    setActive(Math.max(0, Math.min(last, to)));
  }

  return (
    <div className="card chart">
      <div className="chart-plot">
        {ticks.map((tick) => (
          <div key={tick} className="chart-tick faint" style={{ bottom: share(tick) }}>
            <span>{measure.format(tick).replace(/\.00$/, "")}</span>
          </div>
        ))}
        <div
          className="chart-bars"
          role="slider"
          tabIndex={0}
          aria-label="Usage over time"
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={index}
          aria-valuetext={bar && `${bar.label}: ${measure.format(bar.total)}`}
          onKeyDown={onKeyDown}
          onFocus={() => setActive(index)}
          onBlur={() => setActive(undefined)}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setActive(undefined)}
        >
          {bars.map(({ label, parts }, i) => (
            <div key={i} className="chart-bar" data-active={i === active} onPointerEnter={() => setActive(i)}>
              {parts.map(({ model, value }) => (
                <i key={model} style={{ height: share(value), background: colourOf(models, model) }} />
              ))}
              {i % every === Math.floor(every / 2) && <span className="faint">{label}</span>}
            </div>
          ))}
        </div>
        {active !== undefined && bar && (
          <div
            className="chart-tip"
            aria-hidden
            style={
              index > last / 2
                ? { right: `${(100 * (bars.length - index)) / bars.length}%` }
                : { left: `${(100 * (index + 1)) / bars.length}%` }
            }
          >
            <div className="row">
              <strong className="grow">{bar.label}</strong>
              <strong>{measure.format(bar.total)}</strong>
            </div>
            {bar.parts.map(({ model, value }) => (
              <div key={model} className="row muted">
                <i className="swatch" style={{ background: colourOf(models, model) }} />
                <span className="grow truncate">{model}</span>
                {measure.format(value)}
              </div>
            ))}
          </div>
        )}
      </div>
      <ul className="chart-legend faint" aria-label="Models">
        {models.map((model) => (
          <li key={model} className="row">
            <i className="swatch" style={{ background: colourOf(models, model) }} />
            <span className="truncate">{model}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
