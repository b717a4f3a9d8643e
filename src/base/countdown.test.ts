import { expect, onTestFinished, test, vi } from 'vitest';
import { Countdown } from './countdown';

test('time counts only from the start, and not while an answer is awaited', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onTimeUp = vi.fn();
  const countdown = new Countdown(100, onTimeUp);
  await vi.advanceTimersByTimeAsync(500);
  countdown.resume();
  await vi.advanceTimersByTimeAsync(60);
  void countdown.heldFor(new Promise((resolve) => setTimeout(resolve, 500)));
  await vi.advanceTimersByTimeAsync(539);
  expect(onTimeUp).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(onTimeUp).toHaveBeenCalledOnce();
});
