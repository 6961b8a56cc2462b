"""The array type of stored results."""

from typing import Annotated, Any

from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo


def _set_aside(array: NDArray[Any], info: SerializationInfo) -> str:
    arrays: Any = info.context
    key = f"array{len(arrays)}"
    arrays[key] = array
    return key


def _take_back(key: str, info: ValidationInfo) -> NDArray[Any]:
    arrays: Any = info.context
    return arrays[key]


# In JSON an array is a key into pydantic's context, so that the numbers stay binary.
Array = Annotated[NDArray[Any], PlainValidator(_take_back), PlainSerializer(_set_aside)]
