"""The least that Streamlit spends on a page like ours: three widgets, six tables and two charts."""

import plotly.graph_objects as go
import streamlit as st

TEAM_COUNT = 30


@st.cache_resource
def create_bar_chart() -> go.Figure:
    return go.Figure(go.Bar(x=list(range(TEAM_COUNT)), y=list(range(TEAM_COUNT))))


st.selectbox("Season", range(1871, 2027))
st.selectbox("Team", range(TEAM_COUNT))
st.pills("Tab", list("123456"))
row = "<tr><td>Team</td><td>81</td></tr>"
for _ in range(6):
    st.html(f"<table>{row * 2 * TEAM_COUNT}</table>")
for index in range(2):
    st.plotly_chart(create_bar_chart(), key=f"chart-{index}")
