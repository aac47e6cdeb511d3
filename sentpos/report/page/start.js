render();
// Charts move what is below them, so the section's place is known once they are drawn.
await Promise.all(figures.map((figure) => figure.drawing));
toSection();
