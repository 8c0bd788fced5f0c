// Decides when a page draws itself again.

const usualSeconds = 15;
/** A page rests for so many times what it took, so that an open dashboard is never much of a load. */
const restFactor = 10;
/** A page is left alone for so many milliseconds after someone has touched it. */
const quiet = 3000;

/** Call hold when a page begins to be drawn, and schedule when that has ended. */
export function keepFresh(refresh) {
  let timer;
  let began = 0;
  let touched = -Infinity;
  for (const type of ["pointerdown", "pointermove", "keydown", "wheel"]) {
    addEventListener(type, () => (touched = performance.now()), { passive: true, capture: true });
  }

  function attempt() {
    if (document.hidden || document.querySelector("main :active") || performance.now() - touched < quiet) timer = setTimeout(attempt, 500);
    else refresh();
  }

  return {
    hold() {
      clearTimeout(timer);
      began = performance.now();
    },
    /** Says whether someone has touched the page since hold, and might lose their place. */
    disturbed: () => touched > began,
    /** Seconds is from the address, where 0 means never. */
    schedule(seconds) {
      const wanted = /^\d{1,5}$/.test(seconds) ? Number(seconds) : usualSeconds;
      const rest = Math.min(restFactor * (performance.now() - began), 600_000);
      if (wanted > 0) timer = setTimeout(attempt, Math.max(1000 * wanted, rest));
    },
  };
}
