import { useQuery } from "@tanstack/react-query";
import { allPages, api, body } from "../api/client";
import type { Schemas } from "../api/types";

/** A folder that agents have run in, with the count of its conversations. The API calls it a population. */
export type HistoryFolder = Schemas["Population"];

const lastUsed = ({ lastTs }: HistoryFolder) => (lastTs ? Date.parse(lastTs) : 0);

/** Every such folder, the one that was used last first. */
export const useHistoryFolders = () =>
  useQuery({
    queryKey: ["conversations", "folders"],
    async queryFn() {
      const pages = await allPages((cursor) =>
        body(api.GET("/api/transcripts/populations", { params: { query: { cursor } } })),
      );
      return pages.flatMap((page) => page.populations).sort((a, b) => lastUsed(b) - lastUsed(a));
    },
  });
