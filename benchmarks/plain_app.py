"""The playground as it is usually written: Streamlit, scikit-learn and a heat map.

A Plotly chart reports no click on empty space, so a button adds the point.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

if "points" not in st.session_state:
    st.session_state.points = make_moons(int(st.query_params["n"]), noise=0.3)
X, y = st.session_state.points
if st.button("Add a point"):
    X, y = st.session_state.points = np.vstack([X, np.random.default_rng().random(2)]), [*y, 1]

k = st.slider("k", 1, 50, 5)
xs, ys = np.linspace(X.min(axis=0), X.max(axis=0), 400).T
grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
classes = KNeighborsClassifier(k, n_jobs=-1).fit(X, y).predict(grid).reshape(400, 400)
heat = go.Heatmap(x=xs, y=ys, z=classes, opacity=0.4, showscale=False)
dots = go.Scatter(x=X[:, 0], y=X[:, 1], mode="markers", marker={"color": y})
st.plotly_chart(go.Figure([heat, dots]), key="map")
