FROM python:3.15-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home --uid 10001 xwins \
    && install -d -o xwins /cache

USER 10001
WORKDIR /home/xwins
ENV XWINS_CACHE=/cache
VOLUME /cache
EXPOSE 8501
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/health')"]
CMD ["xwins", "serve", "--host", "0.0.0.0", "--port", "8501"]
