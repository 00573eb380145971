import { Counter, Gauge, Registry } from 'prom-client';
import type { Answer } from './http-server.ts';

export type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

/** A counter if its name ends in `_total`, or else a gauge. Its samples all have the same labels. */
export type Metric = readonly [name: string, help: string, samples: readonly Sample[]];

/** In the text format of Prometheus. Nothing is kept between two answers, so what is gone leaves no series. */
export async function metricsAnswer(prefix: string, metrics: readonly Metric[]): Promise<Answer> {
  const registry = new Registry();
  for (const [name, help, samples] of metrics) {
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const settings = { name: prefix + name, help, labelNames, registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    // With no labels to go by, it would start with a sample of 0.
    if (samples.length === 0) metric.remove();
    for (const [labels, value] of samples) metric.inc(labels, Math.max(value, 0));
  }
  return { body: await registry.metrics(), contentType: registry.contentType };
}
