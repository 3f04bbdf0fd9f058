"""Card drawings, for any page that shows a table. `cards.js` describes their use."""
