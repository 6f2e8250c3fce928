"""Which keys a route takes. A route is taken to write unless it plainly cannot, or is listed here."""

from fastapi.routing import APIRoute

from labelplan.errors import Forbidden

ADMIN_PREFIX = "/v1/admin/"
CHANGE_NO_MATTER = {"download_population_ids", "plan_validation", "sign_in", "sign_out"}


def roles_for(route: APIRoute, *, has_caller: bool) -> tuple[str, ...]:
    """Without its caller an endpoint has no database, and is a calculation."""
    if route.path.startswith(ADMIN_PREFIX):
        return ("admin",)
    only_reads = route.methods == {"GET"} or not has_caller or route.name in CHANGE_NO_MATTER
    return ("read", "write") if only_reads else ("write",)


def check_role(role: str, allowed: tuple[str, ...]) -> None:
    if role in allowed:
        return
    if "admin" in allowed:
        raise Forbidden("This route takes only the key that the operator has set in LABELPLAN_ADMIN_KEY.")
    if role == "admin":
        raise Forbidden(
            "The admin key opens only /v1/admin. Use a tenant's key, which POST /v1/admin/keys makes."
        )
    raise Forbidden("This key may only read. To change anything, use a key whose role is `write`.")
