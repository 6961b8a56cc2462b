# The lock holds for the build hook too, which fetches Node and builds the page.
FROM python:3.11-slim-bookworm AS tools
RUN python -m venv /opt/tools && python -m venv --without-pip /opt/edgewise
WORKDIR /source
COPY requirements.lock pyproject.toml ./
RUN /opt/tools/bin/pip install --no-cache-dir --constraint requirements.lock uv
ENV PATH=/opt/tools/bin:$PATH \
    UV_PYTHON=/opt/edgewise/bin/python \
    UV_CONSTRAINT=/source/requirements.lock \
    UV_BUILD_CONSTRAINT=/source/requirements.lock \
    UV_NO_CACHE=1

# Made again only when the dependencies change.
FROM tools AS dependencies
RUN uv pip install --compile-bytecode --requirements pyproject.toml

FROM tools AS package
COPY . .
RUN uv pip install --compile-bytecode --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --create-home --uid 1000 edgewise \
    && install --directory --owner edgewise --mode 700 /data /cache \
    && install --directory --owner edgewise /secrets /opt/kernels
COPY --from=dependencies /opt/edgewise /opt/edgewise
COPY --from=package /opt/edgewise /opt/edgewise
# PyMC's models are compiled by numba, so PyTensor needs no C++ compiler.
ENV PATH=/opt/edgewise/bin:$PATH \
    EDGEWISE_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/opt/kernels \
    XDG_CACHE_HOME=/cache \
    PYTENSOR_FLAGS=base_compiledir=/cache/pytensor,cxx=
USER edgewise
# For the processor that builds the image; another kind compiles its own at the first start.
RUN python -c "from edgewise.service.jobs import tasks; \
    tasks.warm_up_readers(print); tasks.warm_up_models(print); tasks.compile_models(print)"
EXPOSE 8000
CMD ["edgewise", "serve", "--host", "0.0.0.0", "--port", "8000", "--no-browser"]
