{# The page's one script. Each file has one job, and all share a scope. #}
const DATA = JSON.parse(document.getElementById("data").textContent);
const MODELS = [
{% for predict in models.predictions %}
  { predict: {{ predict | safe }}, std: {{ (models.deviations[loop.index0] or "null") | safe }} },
{% endfor %}
];
const SUCCESSES = [{{ models.successes | join(", ") | safe }}];
{% for name in [
  "numbers", "draw", "design", "redraw", "controls", "readings", "profiles", "curves", "ground",
  "map", "filters", "parallel", "agreement", "start",
] %}

{% include "explorer/scripts/" ~ name ~ ".js" %}
{% endfor %}
