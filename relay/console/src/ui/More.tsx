import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Button } from "./Button";
import { ErrorNotice } from "./states";

/** Ends a list, and fetches its next page as it nears the view. */
export function More({ query }: { query: UseInfiniteQueryResult }) {
  const { hasNextPage, isFetching, isFetchNextPageError: failed, fetchNextPage, data } = query;
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!button.current || isFetching || failed) return;
    const observer = new IntersectionObserver(([entry]) => entry?.isIntersecting && void fetchNextPage());
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [isFetching, failed, fetchNextPage, data]);
  if (!hasNextPage) return null;
  return (
    <>
      {failed && <ErrorNotice error={query.error} />}
      <Button ref={button} variant="ghost" busy={query.isFetchingNextPage} onClick={() => void fetchNextPage()}>
        Show more
      </Button>
    </>
  );
}
