"use strict";

const MARGIN = 10;
const MIN_TEXT_SIZE = 7;
const BASELINE = 0.36;

/** One canvas, into which shapes with coordinates from (0, 0) to `size` are fitted and painted. */
class Painter {
  constructor(canvas, size, font) {
    Object.assign(this, { canvas, size, font, context: canvas.getContext("2d") });
  }

  resize(width, height) {
    const [worldWidth, worldHeight] = this.size;
    this.density = devicePixelRatio;
    this.canvas.width = Math.max(Math.round(width * this.density), 1);
    this.canvas.height = Math.max(Math.round(height * this.density), 1);
    const fit = Math.min((width - 2 * MARGIN) / worldWidth, (height - 2 * MARGIN) / worldHeight);
    this.zoom = Math.max(fit, 0.001);
    this.corner = [(width - worldWidth * this.zoom) / 2, (height - worldHeight * this.zoom) / 2];
    // Lines of a fixed width would swamp a small picture.
    this.pixel = Math.min(Math.sqrt((Math.max(worldWidth, worldHeight) * this.zoom) / 700), 1) / this.zoom;
    this.context.lineCap = this.context.lineJoin = "round";
  }

  /** Clears the canvas, and copies the picture of the painter `under` into it if one is given. */
  begin(under) {
    this.context.resetTransform();
    this.context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    if (under) this.context.drawImage(under.canvas, 0, 0);
  }

  /** Paints shapes at a pose. Each is the name of a method below, a colour and the method's arguments. */
  paint(shapes, [x, y, angle] = [0, 0, 0]) {
    const [left, top] = this.corner.map((side) => side * this.density);
    const scale = this.zoom * this.density;
    this.context.setTransform(scale, 0, 0, scale, left + x * scale, top + y * scale);
    this.context.rotate(angle);
    for (const [kind, colour, ...rest] of shapes) {
      this.context.fillStyle = this.context.strokeStyle = colour;
      this[kind](...rest);
    }
  }

  fill(path) {
    this.context.fill(new Path2D(path), "evenodd");
  }

  stroke(path, width, pixels) {
    this.context.lineWidth = width + pixels * this.pixel;
    // A canvas may drop a line of no length, which is how a disc is sent.
    this.context.stroke(new Path2D(path.replace(/h0|l0 0/g, "h.01")));
  }

  text(text, x, y, pixels, height, align, bold) {
    const size = Math.min(pixels / this.zoom, height || Infinity);
    if (size * this.zoom * Math.sqrt(this.density) < MIN_TEXT_SIZE) return;
    this.context.font = `${bold ? "bold " : ""}${size}px ${this.font}`;
    this.context.textAlign = align;
    this.context.fillText(text, x, y + BASELINE * size);
  }
}
