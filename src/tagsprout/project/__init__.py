"""The project folder, and what joins the stages."""
