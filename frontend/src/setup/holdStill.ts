/** Keeps what is under the pointer there while notices and cards above it come and go. */
export function holdStill(column: HTMLElement | null) {
  if (!column) return;
  let pointer: [number, number] | undefined;
  let anchor: { element: Element; top: number } | undefined;
  /** Stands in for what vanished where the page cannot scroll up any further. */
  let gap = 0;

  const setGap = (height: number) => {
    gap = height;
    column.style.marginTop = `${height}px`;
  };
  const aim = () => {
    const element = pointer && document.elementFromPoint(...pointer);
    const inside = element && column.contains(element);
    anchor = inside ? { element, top: element.getBoundingClientRect().top } : undefined;
  };
  const hold = () => {
    if (anchor?.element.checkVisibility()) {
      const moved = anchor.element.getBoundingClientRect().top - anchor.top;
      const wanted = scrollY - gap + moved;
      if (Math.abs(moved) >= 1) {
        setGap(Math.max(0, -wanted));
        scrollTo({ top: Math.max(0, wanted), behavior: "instant" });
      }
    }
    aim();
  };

  const resizing = new ResizeObserver(hold);
  resizing.observe(column);
  const listening = new AbortController();
  const options = { signal: listening.signal, passive: true };
  const follow = ({ clientX, clientY }: PointerEvent) => {
    pointer = [clientX, clientY];
    aim();
  };
  addEventListener("pointermove", follow, options);
  addEventListener("scroll", aim, options);
  addEventListener("wheel", () => setGap(0), options);
  column.addEventListener("pointerleave", () => setGap(0), options);
  return () => {
    resizing.disconnect();
    listening.abort();
  };
}
