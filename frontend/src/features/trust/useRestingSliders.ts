import { useEffect, useState } from "react";
import type { ViewQuestion } from "../../api";
import { useShown, useThresholds } from "../../result";

const REST_MS = 250;

/** The sliders that the reader has moved, once they rest: every position costs the server a check. */
export function useRestingSliders(): ViewQuestion<"trust"> {
  const asked = useThresholds();
  const { delta, rule } = useShown();
  const moved = JSON.stringify({
    delta: asked.delta === null ? undefined : delta,
    rule: (asked.rule && rule) || undefined,
    threshold: asked.threshold ?? undefined,
    false_discovery_rate: asked.rate ?? undefined,
  });
  const [resting, setResting] = useState(moved);
  useEffect(() => {
    const timer = setTimeout(() => setResting(moved), REST_MS);
    return () => clearTimeout(timer);
  }, [moved]);
  return JSON.parse(resting);
}
