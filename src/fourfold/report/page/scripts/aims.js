// An aim says what the cutoff is for: {by, value}, or {by: "cost", miss, alarm}. Each model meets
// it at a stop of its own, found on all rows, so that a segment is seen at the model's cutoff.
import { countsAt, priced } from "./data.js";

export const isAbove = (score, cutoff, ladder) =>
  ladder.isSingle ? Math.fround(score) > Math.fround(cutoff) : score > cutoff;

/** Among equally good stops the first, which flags the fewest rows. */
export function lowest(values) {
  const least = Math.min(...values);
  return values.findIndex((value) => value <= least + 1e-13 * Math.abs(least));
}

function stopFor(aim, ladder, track) {
  const last = ladder.cutoffs.length - 1;
  if (aim.by === "rows")
    return Math.max(
      0,
      ladder.rows.findLastIndex((n) => n <= aim.value),
    );
  if (aim.by === "cost") return lowest(track.tp.map((_, at) => priced(countsAt(track, at), aim)));
  if (aim.by === "recall") {
    const wanted = (aim.value / 100) * track.positives * (1 - 1e-10);
    const stop = track.tp.findIndex((found) => found >= wanted);
    return stop < 0 ? last : stop;
  }
  if (ladder.scores) return ladder.scores.filter((s) => isAbove(s, aim.value, ladder)).length;
  return lowest(ladder.cutoffs.map((cutoff) => Math.abs(cutoff - aim.value)));
}

/** The stop and its cutoff; both null where the model keeps its own labels. */
export function settle(model, code, aim) {
  const ladder = model.ladders[code];
  if (!ladder) return { stop: null, cutoff: null };
  const stop = aim ? stopFor(aim, ladder, model.views[0].scores[code]) : ladder.own;
  if (stop === null) return { stop, cutoff: null };
  const isAsTyped = aim?.by === "score" && ladder.scores;
  return { stop, cutoff: isAsTyped ? aim.value : ladder.cutoffs[stop] };
}

export function isValid(aim) {
  if (aim.by === "cost") {
    return aim.miss >= 0 && aim.alarm >= 0 && Number.isFinite(aim.miss + aim.alarm);
  }
  if (!Number.isFinite(aim.value)) return false;
  if (aim.by === "recall") return aim.value >= 0 && aim.value <= 100;
  return aim.by === "score" || (aim.by === "rows" && aim.value >= 0);
}
