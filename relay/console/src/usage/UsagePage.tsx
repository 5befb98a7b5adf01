import { ChartColumn, Download, Info } from "lucide-react";
import { useRights } from "../api/auth";
import type { Schemas } from "../api/types";
import { addDays, isoDay } from "../filters/dates";
import { ClearFilters, DateFilters, PlaceFilters, usePlace } from "../filters/Filters";
import { usePeriod, useQueryParams } from "../filters/params";
import { readerPath } from "../history/conversation";
import { downloadText } from "../lib/download";
import { formatCost, formatCount, plural } from "../lib/format";
import { StartButton } from "../sessions/StartButton";
import { Button } from "../ui/Button";
import { Segmented } from "../ui/Field";
import { Figures } from "../ui/Figures";
import { Menu } from "../ui/Menu";
import { Page, Section } from "../ui/Page";
import { Empty, ErrorNotice, Loaded, Notice, Prose } from "../ui/states";
import { attempt } from "../ui/toast";
import { Allowances } from "./Allowances";
import { Breakdown } from "./Breakdown";
import { DayChart } from "./DayChart";
import { GROUPINGS, measures, readReport, tokensOf, useReport, type Filter, type Grouping } from "./report";
import "./usage.css";

/** Each counts today as one of its days. */
const spans = [
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
  { value: "all", label: "All time" },
] as const;
const USUAL_SPAN = "30";
const LISTED_CONVERSATIONS = 50;

async function exportCsv(by: Grouping, filter: Filter) {
  const [{ toCsv }, { rows }] = await Promise.all([import("./csv"), readReport(by, filter)]);
  downloadText(`usage-by-${by}.csv`, "text/csv", toCsv(by, rows));
}

export default function UsagePage() {
  const params = useQueryParams();
  const [from, to] = ["from", "to"].map(params.get);
  const chosenSpan = spans.find(({ value }) => value === params.get("days"))?.value ?? USUAL_SPAN;
  const span = (from ?? to) ? "typed" : chosenSpan;
  const days = Number(span);
  const period = usePeriod(days ? isoDay(addDays(new Date(), 1 - days)) : from, to);
  const filter = { ...usePlace(), ...period.query };
  const downloads = GROUPINGS.map(
    (by) => period.ready && { label: `CSV by ${by}`, run: attempt(() => exportCsv(by, filter)) },
  );
  return (
    <Page title="Usage" actions={<Menu icon={Download} label="Download CSV" items={downloads} />}>
      <Allowances />
      <div className="filters">
        <Segmented<string>
          label="Period"
          value={span}
          options={spans}
          onChange={(chosen) => params.set({ days: chosen, from: undefined, to: undefined })}
        />
        <DateFilters />
        <PlaceFilters />
      </div>
      {period.error ? <ErrorNotice error={period.error} /> : period.ready && <Report filter={filter} />}
    </Page>
  );
}

function Totals({ totals }: { totals: Schemas["UsageTotals"] }) {
  const { costUsd, inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens, replies, leftOut } = totals;
  const input = inputTokens + cacheReadTokens + cacheCreationTokens;
  return (
    <div className="stack">
      <Figures
        figures={[
          ["Cost", formatCost(costUsd), "at API list prices"],
          ["Tokens", formatCount(tokensOf(totals)), `${formatCount(input)} in, ${formatCount(outputTokens)} out`],
          ["Read from cache", `${Math.round((100 * cacheReadTokens) / Math.max(input, 1))}%`, "of all input"],
          ["Replies", replies, `from ${plural(Object.keys(totals.byModel).length, "model")}`],
        ]}
      />
      {leftOut.length > 0 && (
        <Notice icon={Info}>
          These totals leave out <Prose text={leftOut.map(({ detail }) => detail).join("; and ")} />.
        </Notice>
      )}
    </div>
  );
}

function NoUsage() {
  const params = useQueryParams();
  const widen = <Button onClick={() => params.set({ days: "all" })}>Show all time</Button>;
  const actions = <ClearFilters>{params.get("days") === "all" ? <StartButton /> : widen}</ClearFilters>;
  return (
    <Empty icon={ChartColumn} title="No usage in this period" actions={actions}>
      What your agents’ conversations cost, in tokens and at API prices, appears here.
    </Empty>
  );
}

function Report({ filter }: { filter: Filter }) {
  const { transcripts } = useRights();
  const params = useQueryParams();
  const shown = params.oneOf("show", ["tokens"]) ?? "cost";
  const days = useReport("day", filter);
  const projects = useReport("project", filter);
  const byModel = useReport("model", filter);
  const conversations = useReport("conversation", filter, LISTED_CONVERSATIONS);
  return (
    <Loaded query={days}>
      {({ rows, totals, pricesDate }) => {
        if (rows.length === 0) return <NoUsage />;
        const models = Object.entries(totals.byModel)
          .sort(([, a], [, b]) => (b.costUsd ?? 0) - (a.costUsd ?? 0))
          .map(([model]) => model);
        const common = { models, measure: measures[shown] };
        const choice = (
          <Segmented
            label="Measure"
            value={shown}
            options={[
              { value: "cost", label: "Cost" },
              { value: "tokens", label: "Tokens" },
            ]}
            onChange={(show) => params.set({ show })}
          />
        );
        return (
          <>
            <Totals totals={totals} />
            <Section title="By day" actions={choice}>
              <DayChart rows={rows} filter={filter} {...common} />
            </Section>
            <Breakdown
              title="By project"
              what="Project"
              report={projects}
              {...common}
              linkTo={(row) => `/history?project=${encodeURIComponent(row.project ?? row.key)}`}
            />
            <Breakdown title="By model" what="Model" report={byModel} {...common} />
            <Breakdown
              title="Most expensive conversations"
              what="Conversation"
              report={conversations}
              {...common}
              linkTo={transcripts ? (row) => readerPath({ id: row.key }) : undefined}
            />
            <p className="faint">
              Costs are what these tokens would cost at the list prices of {pricesDate}, not a bill. A fork does not pay
              for the history it inherits.
            </p>
          </>
        );
      }}
    </Loaded>
  );
}
