// The part of dygraphs that timelines.js uses, for `tsc -p experiments/report/web`.

type Span = [number, number];
type Row = [number, ...(number | null)[]];

interface PlotterEvent {
  points: { canvasx: number; canvasy: number; xval: number; yval: number | null }[];
  drawingContext: CanvasRenderingContext2D;
  plotArea: { y: number; h: number };
  color: string;
  dygraph: Dygraph;
}

declare class Dygraph {
  constructor(element: HTMLElement, rows: Row[], options: object);
  updateOptions(options: object): void;
  xAxisRange(): Span;
  toDomXCoord(x: number): number;
  destroy(): void;
}
